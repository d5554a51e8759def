"""MANGO's CVO was listed 60 km from where its cameras' own headers put it."""

from typing import Any

from django.db import migrations


def move_unused_station(apps: Any, schema_editor: Any) -> None:
    apps.get_model("archive", "Station").objects.filter(
        code="CVO", latitude_deg=43.7811, longitude_deg=-120.9376, cameras=None
    ).update(latitude_deg=43.2333, longitude_deg=-120.6833)


class Migration(migrations.Migration):
    dependencies = [("archive", "0012_dismissed_turns")]
    operations = [migrations.RunPython(move_unused_station)]
