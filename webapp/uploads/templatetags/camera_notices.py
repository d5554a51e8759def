"""What the stars say about a camera, for any page that its members may open."""

from itertools import groupby
from typing import Any

from django import template

from webapp.archive import turns
from webapp.archive.models import Camera, Night
from webapp.uploads.contradictions import contradiction_on
from webapp.uploads.setup_form import setups_digest

register = template.Library()


@register.inclusion_tag("parts/turns.html", takes_context=True)
def turn_notices(context: template.Context, **lookups: Any) -> dict[str, Any]:
    """Show the undismissed moves of those of the user's cameras that match the lookups."""
    request = context["request"]
    cameras = Camera.objects.editable_by(request.user).filter(**lookups)
    by_camera = groupby(turns.notices(cameras), lambda notice: notice.camera)
    return {"moved": [(camera, list(own)) for camera, own in by_camera], "request": request}


@register.inclusion_tag("parts/contradiction.html", takes_context=True)
def night_contradiction(context: template.Context, night: Night) -> dict[str, Any]:
    found = contradiction_on(night)
    shown = found and setups_digest(night.camera)
    return {"contradiction": found, "shown": shown, "request": context["request"]}
