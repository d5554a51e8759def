"""Uploading to a station does not make anyone its member."""

import re
from datetime import timedelta

import pytest

from tests.support.archive import export, ingest, outcomes, work
from tests.support.files import DARK_AT_CARIRI, embrace_night, png, sky
from webapp.archive.models import Camera, Night, Station
from webapp.uploads import sharing

QUIET = ["empty"] * 3
TOMORROW = DARK_AT_CARIRI + timedelta(1)


def nights_of(user):
    return sorted(Night.objects.visible_to(user).values_list("date__day", "summary__frames"))


def cariri():
    return Station.objects.get(code="CA")


def test_a_guest_sees_their_own_nights_and_not_what_an_admin_imports(as_alice, alice, admin_user):
    ingest(alice, embrace_night(QUIET))
    ingest(None, embrace_night(QUIET * 2))
    ingest(admin_user, embrace_night(QUIET, TOMORROW))
    assert nights_of(alice) == [(9, 3)]
    assert nights_of(admin_user) == [(9, 3), (9, 6), (10, 3)]
    assert not cariri().members.exists()
    assert as_alice.get("/stations/CA/settings/").status_code == 404


def test_a_guest_locks_nobody_out(alice, bob):
    ingest(alice, embrace_night(QUIET))
    upload = ingest(bob, embrace_night(QUIET * 2))
    assert set(outcomes(upload).values()) == {("added", "")}
    assert (nights_of(alice), nights_of(bob)) == ([(9, 3)], [(9, 6)])


def test_members_and_a_guest_do_not_see_each_others_nights(alice, bob):
    ingest(alice, embrace_night(QUIET))
    cariri().members.add(bob)
    ingest(bob, embrace_night(QUIET * 2))
    ingest(alice, embrace_night(QUIET, TOMORROW))
    assert (nights_of(alice), nights_of(bob)) == ([(9, 3), (10, 3)], [(9, 6)])


def test_answering_with_a_built_in_code_makes_no_member_but_a_new_station_does(as_alice, alice):
    answers = {"filter": "630", "clock_zone": "UTC"}
    for name, place in [("CA", {}), ("NEWONE", {"latitude": -7, "longitude": -36})]:
        upload = ingest(alice, {f"{name}/image-20240310000000.png": png(sky())})
        [form] = as_alice.get(upload.get_absolute_url()).context["questions"]
        given = {"question": form.question, "station": name, **answers, **place}
        as_alice.post(upload.get_absolute_url(), given)
        work()
    assert [station.code for station in alice.stations.all()] == ["NEWONE"]
    assert nights_of(alice) == [(9, 1), (9, 1)]


def test_a_guest_who_has_become_a_member_chooses_to_share(as_alice, alice, bob):
    ingest(alice, embrace_night(QUIET))
    share = f"/cameras/{Camera.objects.get().pk}/share"
    as_alice.post(share)
    cariri().members.add(alice, bob)
    ingest(bob, embrace_night(QUIET, TOMORROW))
    assert nights_of(bob) == [(10, 3)]
    as_alice.post(share)
    work()
    assert nights_of(bob) == [(9, 3), (10, 3)]
    assert Camera.objects.get().owner is None


def test_sharing_twice_leads_to_the_camera_that_the_first_press_merged_it_into(
    as_alice, alice, bob
):
    ingest(alice, embrace_night(QUIET))
    own = Camera.objects.get()
    cariri().members.add(alice, bob)
    ingest(bob, embrace_night(QUIET, TOMORROW))
    page = as_alice.get(own.get_absolute_url()).text
    form = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
    first, second = (as_alice.post(f"/cameras/{own.pk}/share", form) for _ in range(2))
    assert first.url == second.url == Camera.objects.get().get_absolute_url()
    assert "already share embrace 630.0 nm" in as_alice.get(second.url).text
    with pytest.raises(Camera.DoesNotExist):  # a press that was waiting for the first one's lock
        sharing.share(own)
    cariri().members.remove(alice)
    assert as_alice.post(f"/cameras/{own.pk}/share", form).status_code == 404


def test_cameras_with_a_night_in_common_are_shared_side_by_side(as_alice, alice, bob):
    ingest(alice, embrace_night(QUIET))
    share = f"/cameras/{Camera.objects.get().pk}/share"
    cariri().members.add(alice, bob)
    ingest(bob, embrace_night(QUIET * 2))
    for _ in range(2):
        as_alice.post(share)
    assert nights_of(bob) == [(9, 3), (9, 6)]
    assert [night["camera"] for night in export("nights")] == [
        "embrace 630.0 nm",
        "embrace 2 630.0 nm",
    ]


def test_an_admin_who_publishes_a_station_leaves_its_guests_nights_alone(admin_client, alice):
    ingest(alice, embrace_night(QUIET))
    ingest(None, embrace_night(QUIET, TOMORROW))
    admin_client.post("/stations/CA/publish", {"published": "yes"})
    assert [night.date.day for night in Night.objects.public()] == [10]
