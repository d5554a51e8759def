"""Remove the built-in Embrace orientations, follow the turn of THEMIS CDF frames, and drop
explanations that are of another class than their label. Workers then process these nights again.
"""

from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.db.models.fields.json import KT

BUILT_IN_NORTH_DEG = {"BJL": 90.0, "CA": 90.0, "CP": 0.0, "STR": 180.0}
UNTOUCHED_GEOMETRY = {
    "mirrored": True,
    "half_angle_deg": 90,
    "horizon_cut_deg": 0,
    "layer_height_km": None,
    "disc_radius_px": None,
}
IN_A_CDF = Q(source__name__icontains=".cdf")


def nights_of(setup: Any) -> Any:
    nights = setup.camera.nights.filter(date__gte=setup.valid_from)
    later = setup.camera.setups.filter(valid_from__gt=setup.valid_from).order_by("valid_from")
    return nights.filter(date__lt=later[0].valid_from) if later else nights


def clear_built_in_orientations(apps: Any, schema_editor: Any) -> None:
    setups, events, summaries = (
        apps.get_model("archive", name).objects for name in ("Setup", "Event", "NightSummary")
    )
    physics = dict.fromkeys(["drift_m_s", "drift_error_m_s", "depth", "width_km"])
    for code, north_deg in BUILT_IN_NORTH_DEG.items():
        embrace = setups.filter(camera__station__code=code, camera__instrument="embrace")
        for setup in embrace.filter(north_deg=north_deg, **UNTOUCHED_GEOMETRY):
            setups.filter(pk=setup.pk).update(north_deg=None, mirrored=False)
            nights = nights_of(setup)
            events.filter(night__in=nights).update(drift_series=[], **physics)
            summaries.filter(night__in=nights).update(geometry="")
            nights.update(revision=F("revision") + 1)


def turn_cdf_frames(apps: Any, schema_editor: Any) -> None:
    setups, nights, frames, predictions = (
        apps.get_model("archive", name).objects
        for name in ("Setup", "Night", "Frame", "Prediction")
    )
    turned = frames.filter(IN_A_CDF)
    for setup in setups.filter(camera__in=turned.values("night__camera")):
        # What a person drew over CDF frames turns with them.
        own = frames.filter(night__in=nights_of(setup))
        if own.exists() and not own.exclude(IN_A_CDF).exists():
            if setup.north_deg is not None:
                setup.north_deg = (setup.north_deg + 180) % 360
            if setup.disc_radius_px is not None:
                setup.disc_x_px = setup.frame_width_px - setup.disc_x_px
                setup.disc_y_px = setup.frame_height_px - setup.disc_y_px
            setup.save()
    for held_out in apps.get_model("training", "HeldOut").objects.all():
        for frame in held_out.frames:
            if frame["disc"] and ".cdf" in frame["name"].lower():
                x_px, y_px, radius_px = frame["disc"]
                frame["disc"] = [256 - x_px, 256 - y_px, radius_px]  # THEMIS frames are 256 px
        held_out.save()
    predictions.filter(frame__in=turned).delete()
    turned.update(reel=None)
    nights.filter(pk__in=turned.values("night")).update(revision=F("revision") + 1)


def drop_wrong_explanations(apps: Any, schema_editor: Any) -> None:
    predictions = apps.get_model("archive", "Prediction").objects
    explained = predictions.filter(explanation__has_key="supports")
    wrong = explained.alias(supports=KT("explanation__supports")).exclude(supports=F("label"))
    nights = apps.get_model("archive", "Night").objects.filter(pk__in=wrong.values("frame__night"))
    nights.update(revision=F("revision") + 1)
    predictions.filter(pk__in=wrong.values("pk")).delete()


class Migration(migrations.Migration):
    dependencies = [("archive", "0006_rereading_and_guests")]
    operations = [
        migrations.RunPython(clear_built_in_orientations),
        migrations.RunPython(turn_cdf_frames),
        migrations.RunPython(drop_wrong_explanations),
    ]
