"""Frames that cover no time, and clear spells too short to count, wherever they appear."""

from datetime import timedelta

import pytest

from classifier.nights.wording import result_line
from tests.support.archive import body, export, ingest, label, work
from tests.support.files import DARK_AT_CARIRI, embrace_night
from webapp.archive.models import Camera, Frame, Night, NightSummary


def later(hours):
    return DARK_AT_CARIRI + timedelta(hours=hours)


@pytest.mark.parametrize("count", [1, 3])
def test_a_night_of_samples_is_shown_and_has_no_hours(client, as_alice, alice, count):
    ingest(alice, embrace_night(["event"] * count, cadence_min=60))
    Night.objects.update(published=True)
    night, [row] = Night.objects.get(), export("nights")
    assert (row["recorded_hours"], row["usable_hours"], row["occurrence"]) == ("0.0", "0.0", "")
    assert (row["sample_frames"], row["longest_cadence_min"]) == (str(count), "30.0")
    assert not export("events")
    assert "samples only" in result_line(night.summary)

    for url in ("/", "/feed.atom", "/archive/?label=event", night.get_absolute_url()):
        assert "samples only" in client.get(url).text.lower(), url
    calendar = client.get("/stations/CA/").text
    assert 'data-state="samples" title="2024-03-09: samples only' in calendar
    assert ">samples<" in client.get("/stations/CA/2024/3/").text
    assert "1 of the chosen nights has only samples" in client.get("/climatology/").text
    assert client.get("/api/nights?label=event").json()["count"] == 1
    assert client.get("/api/nights?label=empty").json()["count"] == 0
    assert client.get("/api/climatology").json()[0]["usable_hours"] == 0
    strips = client.get(night.get_absolute_url()).context["strips"]
    assert [run.value for run in strips["Class"]] == ["event"] * count

    assert body(client.get(f"/nights/{night.pk}/figure.png")).startswith(b"\x89PNG")
    assert body(client.get("/climatology/figure.png")).startswith(b"\x89PNG")
    as_alice.post(f"/nights/{night.pk}/movie/")
    work()
    assert b"ftyp" in body(client.get(f"/nights/{night.pk}/movie.mp4"))[:12]

    label(as_alice, Frame.objects.all(), "empty")
    assert {frame["label"] for frame in export("frames")} == {"empty"}
    assert export("nights")[0]["occurrence"] == ""
    assert client.get("/api/climatology?reviewed_only=true").json()[0]["usable_hours"] == 0


def test_the_hours_of_a_mixed_night_add_up(as_alice, alice):
    run = embrace_night(["event"] * 3 + ["cloudy"] * 3 + ["event"] + ["cloudy"] * 3)
    ingest(alice, run | embrace_night(["empty"], later(4)))
    [row], frames, night = export("nights"), export("frames"), Night.objects.get()
    names = ("recorded_hours", "usable_hours", "too_short_hours", "sky_cloud_hours", "occurrence")
    assert [float(row[name]) for name in names] == pytest.approx([1, 0.3, 0.1, 0.6, 1])
    assert [float(frame["usable_s"]) for frame in frames] == [360] * 3 + [0] * 8
    assert result_line(night.summary) == (
        "11 frames, 0.30 h usable, occurrence 100%; 0.10 h of clear time is too short to count; "
        "1 frame is a sample, and covers no time"
    )
    page = as_alice.get(night.get_absolute_url())
    shown = {name: (count, hours) for name, count, hours in page.context["skies"] if count}
    assert shown == {"usable": (3, 0.3), "too short": (1, 0.1), "sample": (1, 0), "cloud": (6, 0.6)}
    assert "0.10 h of clear time is too short to count" in page.text
    assert as_alice.get("/api/nights?label=empty").json()["count"] == 1
    label(as_alice, Frame.objects.filter(label="event"), "event")
    for query in ("", "reviewed_only=true"):
        cell = as_alice.get(f"/api/climatology?{query}").json()[0]
        assert (cell["event_hours"], cell["usable_hours"]) == pytest.approx((0.3, 0.3))


def test_a_night_too_short_for_an_event_is_not_quiet(as_alice, alice):
    ingest(alice, embrace_night(["event"] * 3, cadence_min=2))
    assert export("nights")[0]["occurrence"] == ""
    assert "too short to count" in as_alice.get("/archive/").text


def test_a_camera_may_have_a_longer_cadence(admin_client, alice):
    ingest(alice, embrace_night(["event"] * 2, cadence_min=45))
    setup = {"valid_from": "1950-01-01", "half_angle_deg": 90, "horizon_cut_deg": 0}
    admin_client.post(Camera.objects.get().get_absolute_url(), setup | {"longest_cadence_min": 45})
    work()
    [row] = export("nights")
    assert (row["usable_hours"], row["occurrence"], row["longest_cadence_min"]) == (
        "1.5",
        "1.0",
        "45.0",
    )


def test_a_summary_without_a_longest_cadence_still_opens(as_alice, alice):
    ingest(alice, embrace_night(["event"] * 3))
    summary = NightSummary.objects.get()
    del summary.thresholds["longest_cadence_min"]
    summary.save()
    assert export("nights")[0]["longest_cadence_min"] == ""
    assert "100%" in as_alice.get(summary.night.get_absolute_url()).text
    assert body(as_alice.get("/api/exports/frames.nc"))
