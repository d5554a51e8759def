"""Snapshots that hold a copy of their nights' embargo, as release 0.1.0 stored them."""

from tests.support.processes import Nightglow

STORE_AND_UPGRADE = """
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
old = [("climatology", "0001_initial"), ("archive", "0004_drop_what_was_carried_over")]
get = MigrationExecutor(connection).migrate(old).apps.get_model
place = {"latitude_deg": 0, "longitude_deg": 0}
station = get("archive.Station").objects.create(code="A", **place)
camera = station.cameras.create(**place)
owner = get("accounts.User").objects.create(username="alice")
lifted = camera.nights.create(date="2024-01-01").pk
extended = camera.nights.create(date="2024-01-02", embargo_until="2999-01-01").pk
for ids in ([lifted], [lifted, extended], [lifted, 98, 99]):
    nights = [(pk, station.pk) for pk in ids]
    get("climatology.Snapshot").objects.create(
        owner=owner, query={}, nights=nights, embargo_until="2990-01-01"
    )
import json
from webapp.storage import blobs
for day in ("2024-01-02", "2024-01-01"):
    manifest = json.dumps({"nights": [{"camera": " ", "night": day}]}).encode()
    get("climatology.Snapshot").objects.create(
        owner=owner, query={}, nights=[(97, station.pk)], embargo_until="2990-01-01",
        files={"manifest.json": blobs.store_bytes(manifest)},
    )
call_command("migrate", verbosity=0)
from webapp.climatology.models import Snapshot
found = [(s.night_count, str(s.embargo_until)) for s in Snapshot.objects.order_by("pk")]
open("found.txt", "w").write(repr(found))
"""


def test_they_follow_living_nights_and_keep_the_date_of_deleted_ones(tmp_path):
    Nightglow(tmp_path).run("django", "shell", "--command", STORE_AND_UPGRADE)
    expected = [(1, "None"), (2, "2999-01-01"), (3, "2990-01-01")]
    # Two nights were uploaded again. One has a new embargo, and nobody has touched the other.
    expected += [(1, "2999-01-01"), (1, "2990-01-01")]
    assert (tmp_path / "found.txt").read_text() == repr(expected)
