from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from webapp.archive.models import Camera, Geometry, Night, Station


class MadeByUploads(admin.ModelAdmin[Any]):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Station)
class StationAdmin(admin.ModelAdmin[Station]):
    list_display = ["code", "name", "latitude_deg", "longitude_deg"]
    search_fields = ["code", "name"]


class GeometryInline(admin.TabularInline[Geometry, Camera]):
    model = Geometry
    extra = 0


@admin.register(Camera)
class CameraAdmin(MadeByUploads):
    list_display = ["__str__", "task_name", "clock_zone"]
    inlines = [GeometryInline]
    # Frames were sorted into nights by these.
    readonly_fields = [
        "station",
        "instrument",
        "filter",
        "task_name",
        "latitude_deg",
        "longitude_deg",
        "clock_zone",
    ]

    def save_model(self, request: HttpRequest, obj: Camera, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        Night.objects.filter(camera=obj).mark_changed()


@admin.register(Night)
class NightAdmin(MadeByUploads):
    list_display = ["date", "camera", "owner", "published"]
    list_select_related = ["camera__station", "owner"]
    fields = ["owner", "published"]

    def save_model(self, request: HttpRequest, obj: Night, form: Any, change: bool) -> None:
        # Workers write the other columns, and may have done so since this row was read.
        obj.save(update_fields=["owner", "published"])
