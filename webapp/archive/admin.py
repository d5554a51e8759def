from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from webapp.archive.models import Station


@admin.register(Station)
class StationAdmin(admin.ModelAdmin[Station]):
    list_display = ["code", "name", "latitude_deg", "longitude_deg"]
    search_fields = ["code", "name"]
    filter_horizontal = ["members"]

    def get_exclude(self, request: HttpRequest, obj: Station | None = None) -> list[str]:
        """A change of coordinates here would leave the station's cameras and nights behind."""
        return ["latitude_deg", "longitude_deg"] if obj else []

    def get_readonly_fields(self, request: HttpRequest, obj: Station | None = None) -> list[str]:
        return ["place"] if obj else []

    def place(self, station: Station) -> str:
        url = reverse("station-place", args=[station.code])
        return format_html(
            '{} · <a href="{}">Correct the coordinates</a>', station.coordinates, url
        )
