"""The coordinates form, for the station's settings page, whose view lies in a lower layer."""

from django import template

from webapp.accounts.models import User
from webapp.archive.models import Station
from webapp.uploads.place_form import PlaceForm

register = template.Library()


@register.inclusion_tag("parts/place_form.html")
def place_form(station: Station, user: User) -> dict[str, PlaceForm]:
    return {"form": PlaceForm(station, user)}
