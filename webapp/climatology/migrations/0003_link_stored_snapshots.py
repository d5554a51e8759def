"""Give each stored snapshot a row for each of its nights."""

import json
from typing import Any

from django.db import migrations

from webapp.storage import blobs


def link_nights(apps: Any, schema_editor: Any) -> None:
    nights = apps.get_model("archive", "Night").objects.in_bulk()
    by_date = {(night.camera_id, str(night.date)): night for night in nights.values()}
    camera_ids = {
        (camera.station_id, _name_of(camera)): camera.pk
        for camera in apps.get_model("archive", "Camera").objects.all()
    }
    station_ids = set(apps.get_model("archive", "Station").objects.values_list("pk", flat=True))
    origin = apps.get_model("climatology", "SnapshotNight")
    for snapshot in apps.get_model("climatology", "Snapshot").objects.all():
        rows, linked = [], {night_id for night_id, _ in snapshot.nights}
        for (night_id, station_id), listed in zip(snapshot.nights, _listed(snapshot), strict=True):
            camera_id = camera_ids.get((station_id, listed["camera"]))
            night, returned = nights.get(night_id), by_date.get((camera_id, listed["night"]))
            # A night that was uploaded again is followed if its owners have published or embargoed
            # it. Following one that they have not touched would reveal the snapshot.
            decided = returned and (returned.published or returned.embargo_until)
            if not night and returned and decided and returned.pk not in linked:
                night = returned
                linked.add(returned.pk)
            rows.append(
                origin(
                    snapshot=snapshot,
                    night=night,
                    night_date=listed["night"],
                    camera_id=night.camera_id if night else camera_id,
                    camera_name=listed["camera"],
                    station_id=station_id if station_id in station_ids else None,
                    # The snapshot's own date is all that is known of a deleted night's embargo.
                    last_embargo_until=(night or snapshot).embargo_until,
                )
            )
        origin.objects.bulk_create(rows)
        snapshot.night_count = len(rows)
        snapshot.save(update_fields=["night_count"])


def _listed(snapshot: Any) -> list[dict[str, Any]]:
    """Read each night's date and camera from the manifest, which lists them in the same order."""
    try:
        return list(json.loads(blobs.read_bytes(snapshot.files["manifest.json"]))["nights"])
    except (KeyError, blobs.BrokenFileError):
        return [{"night": None, "camera": ""}] * len(snapshot.nights)


def _name_of(camera: Any) -> str:
    return f"{camera.instrument} {camera.filter}{' nm' if camera.filter[-1:].isdigit() else ''}"


class Migration(migrations.Migration):
    dependencies = [("climatology", "0002_snapshot_nights")]
    operations = [migrations.RunPython(link_nights)]
