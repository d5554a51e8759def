"""Someone who joined a built-in station only by uploading to it first becomes its guest.

They keep the nights that they uploaded, in private cameras of their own.
"""

from typing import Any

from django.db import migrations

BUILT_IN = """
    ARA ATHA BDR BJL BLO BV CA CF CFS CHBG CP CVO EIO EKAT FSIM FSMI FYKN GAKO GBAY GILL HCO INUV
    KAKT KAPU KIAN KUUJ LOW LUCK LYRN MCGR MDK MRO MTO NEW NRSQ PAR PGEO PKR RANK RESU SACH SMS SNAP
    SNKQ STR TALO TPAS WHIT YKNF
"""


def make_guests(apps: Any, schema_editor: Any) -> None:
    files = apps.get_model("uploads", "UploadedFile").objects
    admins_edits = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__model="station", change_message__icontains="members"
    )
    for station in apps.get_model("archive", "Station").objects.filter(code__in=BUILT_IN.split()):
        members, sent = list(station.members.all()), files.filter(camera__station=station)
        scientists = sent.filter(upload__owner__is_superuser=False).values_list("upload__owner")
        if (
            len(members) == 1
            and set(scientists) == {(members[0].pk,)}
            and sent.earliest("pk").upload.owner == members[0]
            and not admins_edits.filter(object_id=str(station.pk)).exists()
        ):
            for camera in list(station.cameras.all()):
                hand_over(apps, camera, members[0])
            station.members.clear()
            station.invitation_set.all().delete()


def hand_over(apps: Any, camera: Any, guest: Any) -> None:
    """The guest takes the camera. Nights that only admins imported stay with the station."""
    cameras = apps.get_model("archive", "Camera").objects
    files = apps.get_model("uploads", "UploadedFile").objects.filter(camera=camera)
    if not files.filter(upload__owner=guest).exists():
        return
    cameras.filter(pk=camera.pk).update(owner=guest)
    guests_nights = camera.nights.filter(uploads__owner=guest)
    imported = list(camera.nights.exclude(pk__in=guests_nights).values_list("pk", flat=True))
    if imported:
        columns = cameras.values().get(pk=camera.pk) | {"id": None, "owner_id": None}
        shared = cameras.create(**columns)
        for setup in camera.setups.values():
            shared.setups.create(**setup | {"id": None, "camera_id": shared.pk})
        files.filter(night__in=imported).update(camera=shared)
        camera.nights.filter(pk__in=imported).update(camera=shared)


class Migration(migrations.Migration):
    dependencies = [
        ("uploads", "0004_read_files_again"),
        ("accounts", "0002_review_and_sharing"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]
    operations = [migrations.RunPython(make_guests)]
