"""Saved statistics, their pages and their tables."""

import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.db.models import Q

from tests.support.archive import ingest, work
from tests.support.files import DARK_AT_CARIRI, embrace_night, tiff
from tests.support.processes import rows
from webapp.archive.exports import TABLES
from webapp.archive.models import Camera, Event, Night, Station
from webapp.tables import write_csv

LABELS = ["empty"] * 2 + ["event"] * 4 + ["cloudy"] * 2 + ["empty"] * 2


def export(table):
    text = io.StringIO()
    write_csv(TABLES[table](Night.objects.all()), text)
    return rows(text.getvalue())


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
    admin_client.post(
        f"/admin/archive/camera/{Camera.objects.get().pk}/change/",
        {"shortest_event_min": 30, "geometries-TOTAL_FORMS": 0, "geometries-INITIAL_FORMS": 0},
    )
    work()
    assert picked(export("nights")[0], "occurrence", "shortest_event_min", "bridge_min") == [
        "0.0",
        "30.0",
        "15.0",
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_an_event_crosses_noon_in_polar_night(client, alice, order):
    station = Station.objects.create(code="POLE", name="Pole", latitude_deg=89.9, longitude_deg=0)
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


def test_the_archive_filters_by_station_and_date(client, alice, django_assert_max_num_queries):
    tomorrow = embrace_night(["empty"], DARK_AT_CARIRI + timedelta(1))
    ingest(alice, embrace_night(["empty"]) | tomorrow | embrace_night(["empty"], prefix="O6_CP"))
    client.force_login(alice)

    def found(query):
        with django_assert_max_num_queries(5):
            return [
                (n.camera.station.code, n.date.day)
                for n in client.get(f"/archive/?{query}").context["page"]
            ]

    assert found("") == [("CA", 10), ("CA", 9), ("CP", 9)]
    assert found("station=CA&until=2024-03-09") == [("CA", 9)]
    assert found("task=aurora") == found("since=yesterday") == []


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    text = io.StringIO()
    write_csv([["=1+1", " @cmd", "-a.png", -18.0, None, 'a,"b"']], text)
    assert text.getvalue() == '\'=1+1,\' @cmd,\'-a.png,-18.0,,"a,""b"""\n'
