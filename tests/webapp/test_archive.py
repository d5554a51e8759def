"""Saved statistics, their pages and their tables."""

import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.db.models import Q

from tests.support.archive import export, ingest, work
from tests.support.files import DARK_AT_CARIRI, embrace_night, tiff
from tests.support.processes import rows
from webapp.archive.models import Camera, Event, Night
from webapp.common.tables import write_csv

LABELS = ["empty"] * 2 + ["event"] * 4 + ["cloudy"] * 2 + ["empty"] * 2


def picked(row, *names):
    return [row[name] for name in names]


def test_a_nights_numbers(alice):
    saturated = {"O6_CA_20240310_010000.tif": tiff(np.full((128, 128), 65535, np.uint16))}
    ingest(alice, embrace_night(LABELS) | saturated)
    [night], [event], frames = export("nights"), export("events"), export("frames")
    assert list(night.values())[:9] == [
        "CA",
        "embrace 630.0 nm",
        "2024-03-09",
        "bubbles",
        "11",
        "1.1",
        "0.8",
        "0.4",
        "0.5",
    ]
    assert picked(night, "first_seen_utc", "last_seen_utc") == [
        "2024-03-10T00:12:00.000000Z",
        "2024-03-10T00:30:00.000000Z",
    ]
    assert picked(night, "class_cloudy_hours", "sky_corrupt_hours", "class_arc_hours") == [
        "0.2",
        "0.1",
        "",
    ]
    assert picked(event, "duration_min", "start_limit", "end_limit") == ["24.0", "", "cloud"]
    assert [frame["label"] for frame in frames[:10]] == LABELS
    assert [frame["sky"] for frame in frames[6:]] == [
        "cloud",
        "cloud",
        "usable",
        "usable",
        "corrupt",
    ]


def test_without_usable_sky_occurrence_is_blank(client, alice):
    ingest(alice, embrace_night(["event"] * 3, start=DARK_AT_CARIRI - timedelta(hours=3)))
    assert picked(export("nights")[0], "usable_hours", "occurrence") == ["0.0", ""]
    client.force_login(alice)
    assert "no usable sky" in client.get(Night.objects.get().get_absolute_url()).text


def test_changing_a_threshold_recounts_and_is_recorded(admin_client, alice):
    ingest(alice, embrace_night(LABELS))
    changed = {
        "shortest_event_min": 30,
        "valid_from": "1950-01-01",
        "half_angle_deg": 90,
        "horizon_cut_deg": 0,
    }
    admin_client.post(Camera.objects.get().get_absolute_url(), changed)
    work()
    assert picked(export("nights")[0], "occurrence", "shortest_event_min", "bridge_min") == [
        "0.0",
        "30.0",
        "15.0",
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_an_event_crosses_noon_in_polar_night(client, alice, order):
    station = alice.stations.create(code="POLE", name="Pole", latitude_deg=89.9, longitude_deg=0)
    Camera.objects.create(
        station=station,
        instrument="embrace",
        filter="630.0",
        task_name="bubbles",
        latitude_deg=89.9,
        longitude_deg=0,
    )
    noon = datetime(2023, 12, 13, 12, tzinfo=UTC)
    # Six minutes on each side: too short for an event, unless they are seen as one.
    for start in [noon - timedelta(minutes=6), noon][::order]:
        ingest(alice, embrace_night(["event"] * 2, start, "O6_POLE", cadence_min=3))
    assert [picked(e, "night", "duration_min") for e in export("events")] == [
        ["2023-12-12", "12.0"]
    ]
    assert [night["event_hours"] for night in export("nights")] == ["0.1", "0.1"]
    client.force_login(alice)
    later = client.get(Night.objects.latest("date").get_absolute_url())
    assert list(later.context["events"]) == [Event.objects.get()]
    client.logout()
    for night in Night.objects.all():
        Night.objects.update(published=Q(pk=night.pk))
        [half] = client.get(night.get_absolute_url()).context["events"]
        assert half.duration_min == 6
        exported = rows(client.get("/api/exports/events.csv").getvalue().decode())
        assert {event["duration_min"] for event in exported} <= {"6.0"}


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    text = io.StringIO()
    write_csv([["=1+1", " @cmd", "-a.png", -18.0, None, 'a,"b"']], text)
    assert text.getvalue() == '\'=1+1,\' @cmd,\'-a.png,-18.0,,"a,""b"""\n'
