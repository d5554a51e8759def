"""Writes a simulated archive with the faults of release 0.1.0 in it, for upgrades to mend.

It runs only on that release, commit ca6300f:

    python -m tests.stored.make_faulty tests/stored/faulty/0.1.0.tar.xz
"""

import gzip
import os
import shutil
import sys
import tarfile
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from tests.stored.make import tiny_models
from tests.support.files import embrace_night, fits, pgm, png, sky, tarred, themis_cdf, tiff

GILLAM = datetime(2014, 3, 10, 6, tzinfo=UTC)
SETUP = {"valid_from": "1950-01-01", "half_angle_deg": 90, "horizon_cut_deg": 0}


def minute(start):
    return b"".join(pgm(sky(), start + timedelta(seconds=3 * i)) for i in range(3))


def with_a_flipped_bit(data):
    """Stored without compression, so only the checksum shows the damage."""
    damaged = bytearray(gzip.compress(data, 0))
    damaged[20_000] ^= 0x40
    return bytes(damaged)


def fill_archive():
    import django

    django.setup()
    from django.core.management import call_command
    from django.test import Client

    call_command("migrate", verbosity=0)
    from webapp.bootstrap import add_known_stations

    from classifier.models import save_model
    from tests.support.archive import ingest, label, work
    from webapp.accounts.models import User
    from webapp.archive.models import Camera, Frame, Prediction, Station
    from webapp.training import registry
    from webapp.training.models import ModelVersion
    from webapp.uploads.questions import CameraForm, open_questions

    add_known_stations()
    for kind in ("2dpca", "cnn-transformer"):
        version = registry.register(save_model(tiny_models()[kind], kind))
        ModelVersion.objects.filter(pk=version.pk).update(active=True)
    alice, bob = (User.objects.create_user(name) for name in ("alice", "bob"))
    admin = Client(headers={"host": "localhost"})
    admin.force_login(User.objects.create_superuser("admin"))

    def new_camera(code, owner, files):
        upload = ingest(owner, files)
        answers = {"station": code, "latitude": 0, "longitude": 0, "filter": "630"}
        form = CameraForm(upload, *open_questions(upload), answers | {"clock_zone": "UTC"})
        assert form.is_valid(), form.errors
        form.save()
        work()
        label(admin, [Frame.objects.filter(night__camera__station__code=code).first()], "cloudy")
        work()

    def set_up(code, **values):
        admin.post(Camera.objects.get(station__code=code).get_absolute_url(), SETUP | values)
        work()

    # Alice joins CA by uploading first, and then sees what an admin imports.
    ingest(alice, embrace_night(["event"] * 4))
    ingest(None, embrace_night(["empty"] * 2, datetime(2024, 3, 11, tzinfo=UTC)))
    ingest(None, embrace_night(["empty"] * 2, prefix="O6_CP"))
    set_up("CP", north_deg=10, mirrored="on")
    Prediction.objects.filter(frame__night__camera__station__code="CP").update(
        explanation={"supports": "event"}
    )

    name = "20140310_0600_fsmi_themis19_full.pgm.gz"
    ingest(None, {name: with_a_flipped_bit(minute(GILLAM))})
    label(admin, [Frame.objects.filter(source__name=name).first()], "arc")
    ingest(None, {name: gzip.compress(minute(GILLAM))})
    member = {"20140310_0600_atha_themis02_full.pgm": minute(GILLAM)}
    ingest(None, {"atha.tgz": with_a_flipped_bit(tarred(member)[:-9000])})
    times = [GILLAM + timedelta(seconds=3 * i) for i in range(2)]
    ingest(None, {"thg_l1_asf_gill_2014031006_v01.cdf": themis_cdf([sky("event")] * 2, times)})
    set_up("GILL", north_deg=30, disc_x_px=60, disc_y_px=66, disc_radius_px=58)

    new_camera("PM", alice, {f"PM 2024-03-09 at 11.0{i}.04 p.m..png": png(sky()) for i in (0, 6)})
    new_camera("IMG", alice, {f"IMG_20240310_000{i}.png": png(sky()) for i in (1, 2, 3)})
    header = {"INSTRUME": "libcamera", "DATE_OBS": "2024-03-09T23:00:00.250000"}
    new_camera("LOC", alice, {"ccd1_20240309_230000.fit": fits(sky(), **header)})
    stack = tiff(np.stack([sky()] * 3), imagej=True, truncate=True)
    new_camera("IJ", alice, {"IJ_20240310_000000.tif": stack})

    # Mending the clock deletes the night of Bob, who has left.
    new_camera("LEFT", bob, {f"LEFT_20240310_000{i}00.png": png(sky()) for i in (0, 6)})
    Station.objects.get(code="LEFT").members.set([alice])
    set_up("LEFT", clock_zone="Etc/GMT+1")


def main(target):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        os.environ.update(NIGHTGLOW_HOME=str(home), DJANGO_SETTINGS_MODULE="webapp.settings")
        fill_archive()
        from django.contrib.sessions.models import Session
        from django.db import connection

        Session.objects.all().delete()
        connection.close()
        for name in ("queue", "scratch"):
            shutil.rmtree(home / name, ignore_errors=True)
        for path in home.glob("secret-key*"):
            path.unlink()
        with tarfile.open(target, "w:xz") as archive:
            archive.add(home, "home")


if __name__ == "__main__":
    main(sys.argv[1])
