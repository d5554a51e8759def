from django.contrib import admin

from webapp.archive.models import Station


@admin.register(Station)
class StationAdmin(admin.ModelAdmin[Station]):
    list_display = ["code", "name", "latitude_deg", "longitude_deg"]
    search_fields = ["code", "name"]
    filter_horizontal = ["members"]
