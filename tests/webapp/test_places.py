"""Correcting a station's coordinates loses nothing, and shows nothing that was private."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.test import Client

from classifier.sky.ephemeris import sun_and_moon
from tests.support.archive import export, ingest, join_station, label, outcomes, submit, work
from tests.support.files import DARK_AT_CARIRI, embrace_night, pgm, png, sky, sky_at
from webapp.archive.models import Camera, Frame, Highlight, Label, Night, NightTally, Station
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.maintenance import doctor
from webapp.maintenance.bootstrap import add_known_stations
from webapp.uploads import receiving
from worker.runner import run_job

RIGHT, WRONG = (-7.4, -36.5), (-7.4, 36.5)
CARIRI = embrace_night(["empty"] * 3)
NEXT_YEAR = date.today() + timedelta(365)


def frames_at(start="2024-03-10 04:00", count=3):
    times = (datetime.fromisoformat(start) + timedelta(minutes=6 * i) for i in range(count))
    return {f"XYZ_{time:%Y%m%d_%H%M%S}.png": png(sky_at(time, "event")) for time in times}


def themis(minute, imager="themis19_full", longitude=94.6):
    time = datetime(2014, 3, 1, 6, minute, tzinfo=UTC)
    site = {"Geodetic latitude": 56.4, "Geodetic longitude": longitude}
    return {f"{time:%Y%m%d_%H%M}_newp_{imager}.pgm": pgm(sky(), time, comments=site)}


def answer(client, upload, **answers):
    [form] = client.get(upload.get_absolute_url()).context["questions"]
    response = client.post(upload.get_absolute_url(), {"question": form.question, **answers})
    work()
    return response


def correct(client, place, code="XYZ", **more):
    data = {"latitude": place[0], "longitude": place[1], **more}
    return client.post(f"/stations/{code}/coordinates/", data, follow=True)


def places(code):
    cameras = Camera.objects.filter(station__code=code).order_by("pk")
    return [place.place_deg for place in (Station.objects.get(code=code), *cameras)]


def assert_sound():
    assert not Job.objects.unfinished()
    assert not Night.objects.unsettled()
    assert not [*doctor.statistics(), *doctor.predictions(), *doctor.files(read_contents=True)]


@pytest.fixture
def start(as_alice, alice):
    def upload_and_answer(place, files=None, filter="630"):
        upload = ingest(alice, files or frames_at())
        given = {"station": "XYZ", "filter": filter, "clock_zone": "UTC"}
        answer(as_alice, upload, latitude=place[0], longitude=place[1], **given)
        return Camera.objects.get()

    return upload_and_answer


def test_the_result_is_that_of_an_upload_with_the_right_place(as_alice, start):
    def results():
        tallies = [bytes(tally.hours) for tally in NightTally.objects.all()]
        heavens = Frame.objects.order_by("time").values_list("moon_altitude_deg", "sky")
        return export("nights"), export("events"), export("frames"), tallies, list(heavens)

    camera = start(WRONG)
    assert Night.objects.get().summary.usable_hours == 0
    assert 'action="/stations/XYZ/coordinates/"' in as_alice.get("/stations/XYZ/settings/").text
    assert "/stations/XYZ/coordinates/" in as_alice.get(camera.get_absolute_url()).text
    assert "1 night will be processed again" in correct(as_alice, RIGHT).text
    work()
    assert_sound()
    assert Night.objects.get().summary.event_hours == pytest.approx(0.3)
    corrected = results()
    as_alice.post(f"/cameras/{camera.pk}/delete", {"confirm": "XYZ"})
    start(RIGHT)
    assert results() == corrected


def test_frames_take_their_labels_pins_and_set_ups_to_another_night(as_alice, start):
    camera = start((-7.4, 140), frames_at("2024-03-10 08:00"))
    camera.setups.create(valid_from="2024-03-10", clock_zone="UTC", bridge_min=7)
    first, ids = Frame.objects.earliest("time"), set(Frame.objects.values_list("pk", flat=True))
    label(as_alice, [first], "cloudy")
    as_alice.post(f"/frames/{first.pk}/pin", {"pinned": "yes"})
    Night.objects.filter(date="2024-03-10").update(published=True, pinned=True)
    correct(as_alice, (-7.4, 220))
    work()
    night = Night.objects.get()
    assert places("XYZ") == [(-7.4, -140)] * 2
    assert (night.date, night.published, night.pinned) == (date(2024, 3, 9), True, True)
    assert night.summary.thresholds["bridge_min"] == 7
    assert set(night.counted_frames().values_list("pk", flat=True)) == ids
    assert Highlight.objects.values_list("frame", "night").get(pinned=True) == (first.pk, night.pk)
    assert Frame.objects.values_list("pk", "label").get(reviewed=True) == (first.pk, "cloudy")
    assert_sound()


@pytest.mark.parametrize("secrecy", [{}, {"published": True, "embargo_until": NEXT_YEAR}])
def test_private_frames_make_their_new_night_private(client, as_alice, start, secrecy):
    start(WRONG, frames_at() | frames_at("2024-03-10 10:00"))
    Night.objects.filter(date__day=9).update(published=True)
    Night.objects.filter(date__day=10).update(**secrecy)
    correct(as_alice, RIGHT)
    work()
    night = Night.objects.get()
    assert (night.summary.frames, night.held_back) == (6, True)
    assert night.embargo_until == secrecy.get("embargo_until")
    assert {client.get(f.get_absolute_url()).status_code for f in Frame.objects.all()} == {404}


def test_a_wrong_header_neither_undoes_the_correction_nor_is_refused(as_alice, alice):
    ingest(alice, themis(0))
    correct(as_alice, (56.4, -94.6), "NEWP")
    work()
    later = ingest(alice, themis(1) | themis(2, longitude=-94.6) | themis(3, "rego-652_6300"))
    assert set(outcomes(later).values()) == {("added", "")}
    assert places("NEWP") == [(56.4, -94.6)] * 3
    for frame in Frame.objects.all():
        assert frame.sun_altitude_deg == sun_and_moon(frame.time, 56.4, -94.6).sun_altitude_deg
    elsewhere = ingest(alice, themis(4, longitude=10))
    assert set(outcomes(elsewhere).values()) == {("unknown", "")}


def test_a_camera_that_stands_elsewhere_can_be_left_there(as_alice, alice):
    ingest(alice, themis(0))
    other = ingest(alice, themis(0, "rego-652_6300", longitude=10)).nights.get().camera
    correct(as_alice, (56.4, -94.6), "NEWP", **{f"leave_{other.pk}": "on"})
    assert places("NEWP") == [(56.4, -94.6), (56.4, -94.6), (56.4, 10)]


def test_after_its_last_camera_is_deleted_a_station_is_asked_for_its_place(as_alice, alice):
    camera = ingest(alice, themis(0)).nights.get().camera
    as_alice.post(f"/cameras/{camera.pk}/delete", {"confirm": "NEWP"})
    answer(as_alice, ingest(alice, themis(0)), latitude=56.4, longitude=-94.6)
    ingest(alice, themis(1))
    assert places("NEWP") == [(56.4, -94.6)] * 2
    assert Night.objects.get().summary.frames == 2


def test_deleting_and_answering_again_corrects_the_station(as_alice, start):
    as_alice.post(f"/cameras/{start(WRONG).pk}/delete", {"confirm": "XYZ"})
    start(RIGHT)
    assert places("XYZ") == [RIGHT] * 2


def test_a_built_in_station_keeps_a_members_correction(as_alice, alice):
    join_station(alice)
    correct(as_alice, (-8, -37), "CA")
    add_known_stations()
    ingest(alice, CARIRI)
    assert places("CA") == [(-8, -37)] * 2


def test_a_guest_corrects_their_own_cameras_and_no_built_in_station(as_alice, alice, bob):
    [built_in] = places("CA")
    ingest(alice, CARIRI)
    assert "corrects only your own cameras" in correct(as_alice, (-9, -38), "CA").text
    ingest(alice, embrace_night(["empty"], prefix="OH_CA"))
    ingest(bob, CARIRI)
    assert places("CA") == [built_in, (-9, -38), (-9, -38), built_in]


def test_a_guest_corrects_a_station_that_only_they_use(as_alice, alice, bob):
    Station.objects.create(code="NEWP", name="New", latitude_deg=56.4, longitude_deg=94.6)
    ingest(alice, themis(0))
    correct(as_alice, (56.4, -94.6), "NEWP")
    ingest(bob, themis(0))
    correct(as_alice, (57, -95), "NEWP")
    assert places("NEWP") == [(56.4, -94.6), (57, -95), (56.4, -94.6)]


def test_a_member_leaves_a_guests_camera_and_an_admin_does_not(as_alice, alice, bob, admin_client):
    [built_in] = places("CA")
    as_bob = Client()
    as_bob.force_login(bob)
    ingest(bob, CARIRI)
    join_station(alice)
    ingest(alice, CARIRI)
    assert "private to" not in correct(as_alice, (-7.5, -36.5), "CA").text
    assert places("CA") == [(-7.5, -36.5), built_in, (-7.5, -36.5)]
    assert "have been corrected to 7.50° S" in as_bob.get("/accounts/").text
    correct(admin_client, (-8, -37), "CA")
    work()
    assert places("CA") == [(-8, -37)] * 3
    assert_sound()


def test_the_task_follows_the_latitude_and_labels_wait_for_theirs(as_alice, alice, start):
    camera = start((74, -36.5))
    first, second, _ = Frame.objects.order_by("time")
    label(as_alice, [first, second], "arc")
    edit = label(as_alice, [second], "cloudy").json()["edit"]
    work(until="summarize")  # in the classes of aurora
    assert "now looks for" in correct(as_alice, RIGHT).text
    for url in (Night.objects.get().get_absolute_url(), "/archive/", "/climatology/", "/review/"):
        assert as_alice.get(url).status_code == 200
    work()
    assert as_alice.post(f"/api/labels/{edit}/undo").status_code == 200
    work()
    assert [row["label"] for row in export("frames")] == ["event", "cloudy", "event"]
    assert_sound()
    correct(as_alice, RIGHT, **{f"task_{camera.pk}": "aurora"})
    work()
    assert dict(Label.objects.values_list("frame", "name")) == {
        first.pk: "arc",
        second.pk: "cloudy",
    }
    assert Night.objects.get().summary.model.task == "aurora"


def test_a_task_that_is_not_obvious_is_asked_for_and_files_are_kept_without_one(as_alice, start):
    camera = start((74, -36.5), filter="557.7")
    label(as_alice, Frame.objects.all()[:1], "arc")
    assert "Choose what to look for" in correct(as_alice, RIGHT).text
    assert places("XYZ") == [(74, -36.5)] * 2
    correct(as_alice, RIGHT, **{f"task_{camera.pk}": "none"})
    work()
    assert not Night.objects.exists()
    assert set(camera.uploadedfile_set.values_list("state", flat=True)) == {"set aside"}
    correct(as_alice, (74, -36.5))
    work()
    summary = Night.objects.get().summary
    assert (summary.frames, summary.reviewed_frames) == (3, 1)
    assert_sound()


def test_a_second_click_and_a_stale_page_change_nothing(as_alice, start):
    start(WRONG)
    shown = as_alice.get("/stations/XYZ/coordinates/").context["form"]["shown"].value()
    correct(as_alice, RIGHT, shown=shown)
    jobs = Job.objects.count()
    assert "Nothing was saved" not in correct(as_alice, RIGHT, shown=shown).text
    assert "Nothing was saved" in correct(as_alice, WRONG, shown=shown).text
    assert (places("XYZ"), Job.objects.count()) == ([RIGHT] * 2, jobs)


@pytest.mark.parametrize("place", [(91, 0), (0, 361), ("nan", 0), ("", 0), (0, "36 W")])
def test_impossible_coordinates_are_refused(as_alice, alice, place):
    join_station(alice)
    before = places("CA")
    assert correct(as_alice, place, "CA").context["form"].errors
    assert places("CA") == before


def test_an_interrupted_correction_can_be_corrected_and_finished(as_alice, start, monkeypatch):
    start(WRONG)
    monkeypatch.setattr(receiving, "JOB_FILES", 1)
    correct(as_alice, (-7.4, 140))
    run_job(Job.objects.open().earliest("pk").pk)
    ledger.fail(ledger.claim(Job.objects.open().earliest("pk").pk), "The worker stopped.")
    correct(as_alice, RIGHT)
    work()
    assert Frame.objects.count() == 3
    as_alice.post(f"/nights/{Night.objects.get().pk}/retry")
    work()
    assert Night.objects.get().summary.event_hours == pytest.approx(0.3)
    assert_sound()


def test_a_night_that_is_being_processed_ends_with_the_new_place(as_alice, alice):
    join_station(alice)
    submit(alice, CARIRI)
    work(until="classify")
    submit(alice, embrace_night(["empty"], DARK_AT_CARIRI + timedelta(minutes=18)))
    correct(as_alice, (-7.4, -120), "CA")
    work()
    assert [row["sky"] for row in export("frames")] == ["twilight"] * 4
    assert_sound()


def test_the_admin_page_of_a_station_leads_here(archive, admin_client):
    page = admin_client.get(f"/admin/archive/station/{Station.objects.get(code='CA').pk}/change/")
    assert "/stations/CA/coordinates/" in page.text
    assert 'name="latitude_deg"' not in page.text
    assert 'name="latitude_deg"' in admin_client.get("/admin/archive/station/add/").text
