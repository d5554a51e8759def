"""The stars suggest a clock's zone, and a member mends or confirms a clock that they doubt."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache

import numpy as np
import pytest

from classifier.simulation.airglow import AirglowNight
from classifier.simulation.camera import SimulatedCamera, random_lens
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens
from classifier.sky.stars.clock import retimed
from classifier.sky.stars.fit import StarFit
from tests.support.archive import ingest, work
from tests.support.files import png
from webapp.archive.models import Frame, Night, Setup
from webapp.uploads import clock_suggestion
from webapp.uploads.questions import CameraForm, open_questions
from worker.cli.local_upload import _needs

BRAZIL, INDIA = (-8.0, -38.0), (10.0, 78.0)
HOUR = timedelta(hours=1)


@cache
def starry(day, place_deg=BRAZIL):
    """Three simulated frames of one level camera, by their true times, on a day of March 2024."""
    rng = np.random.default_rng(3)
    lens = replace(random_lens(rng, 256), tilt_east_deg=0, tilt_north_deg=0)
    night = AirglowNight(rng, SimulatedCamera(rng, 256, lens), None, starlight=2)
    dusk = datetime(2024, 3, day, 21, tzinfo=UTC) - round(place_deg[1] / 15) * HOUR
    night.heavens.set_to(dusk, place_deg)
    return {dusk + step * HOUR / 10: png(night.frame(step / 10).pixels) for step in range(3)}


def named(frames, ahead_hours=0, zone=""):
    return {
        f"XYZ_{time + ahead_hours * HOUR:%Y%m%d_%H%M%S}{zone}.png": data
        for time, data in frames.items()
    }


def add_camera(user, place_deg=BRAZIL, zone="UTC"):
    place = dict(zip(("latitude_deg", "longitude_deg"), place_deg, strict=True))
    camera = user.stations.create(code="XYZ", name="XYZ", **place).cameras.create(
        instrument="xyz", filter="630.0", task_name="bubbles", signatures=[["xyz", "", ""]], **place
    )
    camera.setups.create(clock_zone=zone)


def click(client, night, action, offset_min):
    data = {"action": action, "offset_min": offset_min}
    return client.post(f"/nights/{night.pk}/clock", data, follow=True).text


def times():
    return list(Frame.objects.order_by("time").values_list("time", flat=True))


def offsets():
    return list(Night.objects.order_by("date").values_list("summary__clock_offset_min", flat=True))


def test_the_stars_suggest_the_zone_once_the_place_is_given(alice, as_alice):
    upload = ingest(alice, named(starry(9), -3))
    [question] = as_alice.get(f"/api/uploads/{upload.pk}").json()["questions"]
    assert question["clock_suggestion"] is None

    def suggested(**answers):
        url = f"/api/uploads/{upload.pk}/questions/{question['question']}"
        return as_alice.get(url, place | answers).json()["clock_suggestion"]

    place = {"latitude": BRAZIL[0], "longitude": BRAZIL[1]}
    assert suggested()["clock_zone"] == "Etc/GMT+3"
    searches = clock_suggestion._fit.cache_info().misses
    assert "2024-03-09 show that the clock was on UT-3" in suggested()["text"]
    assert suggested(clock_zone="America/Recife")["clock_zone"] == "America/Recife"
    assert suggested(clock_zone="Europe/Oslo")["clock_zone"] == "Etc/GMT+3"
    assert suggested(latitude="north") is None
    form = CameraForm(upload, question["question"], place)
    assert _needs(form).endswith("give --clock-zone Etc/GMT+3")
    assert clock_suggestion._fit.cache_info().misses == searches
    assert open_questions(upload)
    assert not Night.objects.exists()


def test_the_suggestion_looks_past_an_overcast_night(alice):
    overcast = png(np.random.default_rng(0).integers(900, 1000, (256, 256), np.uint16))
    upload = ingest(alice, named(starry(9) | dict.fromkeys(starry(10), overcast), -3))
    place = {"latitude": BRAZIL[0], "longitude": BRAZIL[1]}
    form = CameraForm(upload, open_questions(upload)[0], place)
    assert clock_suggestion.suggest_clock(form).clock_zone == "Etc/GMT+3"


def test_near_the_pole_no_zone_is_preselected():
    fit = StarFit(Lens(Disc(128, 128, 120)), 0, 100, 0.1, 0.05, 0.05, 1.7e9, ())
    polar = clock_suggestion._suggestion(fit, (79, 12), "")
    assert polar.clock_zone == ""
    assert "from UT-1 to UT+1" in polar.text
    assert clock_suggestion._suggestion(fit, (45, 12), "").clock_zone == "UTC"


def test_a_leaning_camera_is_not_offered_the_wrong_hour():
    """Poker Flat's leans by 7°, and its clock on UT-9 looks more like UT-10."""
    place_deg = 65.1, -147.5
    lens = Lens(Disc(128, 128, 120), tilt_east_deg=5.5, tilt_north_deg=4.7)
    fit = StarFit(retimed(lens, place_deg[0], 3600), 600, 100, 0.1, 0.05, 0.05, 1.7e9, ())
    suggestion = clock_suggestion._suggestion(fit, place_deg, "")
    assert suggestion.clock_zone == ""
    assert "to UT-9." in suggestion.text


def test_a_doubted_night_says_so_and_counts_once_it_is_confirmed(alice, as_alice, client):
    add_camera(alice)
    upload = ingest(alice, named(starry(9), -3))
    Night.objects.update(published=True)
    night = Night.objects.get()
    for page in (night, upload):
        assert "Mend the clock: 3 h later" in as_alice.get(page.get_absolute_url()).text
    public = client.get(night.get_absolute_url()).text
    assert "times are 3 h too early" in public
    assert "Mend the clock" not in public
    assert 'data-key="sample"' not in public
    label = night.frames.first().label
    for url in ("/stations/XYZ/", "/stations/XYZ/2024/3/", f"/archive/?label={label}"):
        assert "clock in doubt" in client.get(url).text
    assert "1 of the chosen nights is left out" in client.get("/climatology/").text
    assert client.get(f"/api/nights/{night.pk}").json()["summary"]["clock_offset_min"] == 180

    assert "Nothing was changed" in click(as_alice, night, "mend", 120)
    click(as_alice, night, "confirm", 180)
    assert "Nothing was changed" in click(as_alice, night, "mend", 180)
    work()
    assert Night.objects.get().summary.recorded_hours > 0
    assert "Undo the confirmation" in as_alice.get(night.get_absolute_url()).text
    click(as_alice, night, "undo", 180)
    work()
    assert offsets() == [180]


@pytest.mark.parametrize(
    ("place_deg", "ahead_hours", "stated", "zone"),
    [
        (BRAZIL, -3, "", "Etc/GMT+3"),
        (BRAZIL, -3, "-02:00", "Etc/GMT+3"),
        (INDIA, 5.5, "Z", "Asia/Kolkata"),
    ],
)
def test_mending_shifts_the_camera_once(alice, as_alice, place_deg, ahead_hours, stated, zone):
    add_camera(alice, place_deg)
    ingest(alice, named(starry(9, place_deg), ahead_hours, stated))
    night, [offset_min] = Night.objects.get(), offsets()
    answer = {"action": "mend", "offset_min": offset_min}

    def mend():
        return as_alice.post(f"/api/nights/{night.pk}/clock", answer, "application/json")

    assert [mend().status_code, mend().status_code] == [200, 400]
    work(until="survey")
    assert mend().status_code == 400
    work()
    assert mend().status_code == 400
    assert times() == list(starry(9, place_deg))
    assert offsets() == [0]
    assert [*Setup.objects.values_list("clock_zone", "clock_overrules")] == [(zone, bool(stated))]


def test_mending_leaves_the_nights_with_a_good_clock_or_another_offset(alice, as_alice):
    add_camera(alice)
    ahead_hours = {8: 0, 9: -3, 10: -3, 11: 0, 12: -3, 13: 2}
    for day, hours in ahead_hours.items():
        ingest(alice, named(starry(day), hours))
    assert offsets() == [0, 180, 180, 0, 180, -120]
    before = times()
    said = click(as_alice, Night.objects.get(date=date(2024, 3, 10)), "mend", 180)
    assert "2 nights will be dated again" in said
    work()
    assert times() == [*before[:3], *starry(9), *starry(10), *before[9:]]
    assert offsets() == [0, 0, 0, 0, 180, -120]
