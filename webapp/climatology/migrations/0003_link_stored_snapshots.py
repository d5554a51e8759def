"""Give each stored snapshot a row for each of its nights."""

from typing import Any

from django.db import migrations


def link_nights(apps: Any, schema_editor: Any) -> None:
    nights = apps.get_model("archive", "Night").objects.in_bulk()
    station_ids = set(apps.get_model("archive", "Station").objects.values_list("pk", flat=True))
    origin = apps.get_model("climatology", "SnapshotNight")
    for snapshot in apps.get_model("climatology", "Snapshot").objects.all():
        rows = []
        for night_id, station_id in snapshot.nights:
            night = nights.get(night_id)
            rows.append(
                origin(
                    snapshot=snapshot,
                    night=night,
                    camera_id=night and night.camera_id,
                    station_id=station_id if station_id in station_ids else None,
                    # The snapshot's own date is all that is known of a deleted night's embargo.
                    last_embargo_until=(night or snapshot).embargo_until,
                )
            )
        origin.objects.bulk_create(rows)
        snapshot.night_count = len(rows)
        snapshot.save(update_fields=["night_count"])


class Migration(migrations.Migration):
    dependencies = [("climatology", "0002_snapshot_nights")]
    operations = [migrations.RunPython(link_nights)]
