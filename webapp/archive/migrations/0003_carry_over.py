"""Settings become dated set-ups, and owners of nights become members of stations."""

import random
from datetime import date
from typing import Any

from django.db import migrations
from django.db.models import Count, F, OuterRef, Subquery, Sum

FROM_CAMERA = [
    "clock_zone",
    "twilight_sun_altitude_deg",
    "moon_lit_fraction",
    "bridge_min",
    "shortest_event_min",
    "nominal_cadence_s",
]
FROM_GEOMETRY = ["valid_from", "north_deg", "mirrored", "half_angle_deg", "layer_height_km"]


def carry_cameras(apps: Any, schema_editor: Any) -> None:
    cameras = apps.get_model("archive", "Camera").objects
    for camera in cameras.all():
        shared = {name: getattr(camera, name) for name in FROM_CAMERA}
        camera.setups.create(valid_from=date(1950, 1, 1), **shared)
        for geometry in camera.geometries.values(*FROM_GEOMETRY):
            camera.setups.update_or_create(
                valid_from=geometry["valid_from"], defaults=shared | geometry
            )
        twins = cameras.filter(station=camera.station, filter=camera.filter, instrument="themis")
        if camera.instrument.startswith("themis") and not twins.exists():
            cameras.filter(pk=camera.pk).update(instrument="themis")
    for station in apps.get_model("archive", "Station").objects.all():
        owners = set(station.cameras.exclude(nights=None).values_list("nights__owner", flat=True))
        if len(owners) == 1 and None not in owners:  # several would see each other's nights
            station.members.set(owners)


def carry_frames(apps: Any, schema_editor: Any) -> None:
    frames = apps.get_model("archive", "Frame").objects
    frames.update(predicted=F("label"))
    frames.bulk_update(
        [frames.model(pk=pk, lot=random.random()) for pk in frames.values_list("pk", flat=True)],
        ["lot"],
        500,
    )
    apps.get_model("archive", "Night").objects.update(revision=F("revision") + 1)


def carry_uploads(apps: Any, schema_editor: Any) -> None:
    source = apps.get_model("archive", "SourceFile").objects.filter(pk=OuterRef("source"))
    apps.get_model("uploads", "UploadedFile").objects.update(
        name=Subquery(source.values("name")), charged_bytes=Subquery(source.values("size_bytes"))
    )
    for upload in apps.get_model("uploads", "Upload").objects.all():
        totals = upload.files.aggregate(count=Count("pk"), size=Sum("charged_bytes", default=0))
        upload.file_count, upload.stored_bytes = totals["count"], totals["size"]
        upload.save()
        upload.files.update(readings=int(upload.submitted))


class Migration(migrations.Migration):
    dependencies = [("archive", "0002_review_and_sharing"), ("uploads", "0002_review_and_sharing")]
    operations = [
        migrations.RunPython(step) for step in (carry_cameras, carry_frames, carry_uploads)
    ]
