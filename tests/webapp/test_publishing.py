"""Embargoes of nights, and of the snapshots that counted them."""

import re
from datetime import date

import pytest

from tests.support.archive import body, ingest, work
from tests.support.files import embrace_night
from webapp.archive.models import Night, Station
from webapp.archive.models.nights import frames_moved
from webapp.climatology import snapshots
from webapp.climatology.models import Snapshot
from webapp.uploads import deletion

PAST, SOON, ASKED, LATE = (date(year, 1, 1) for year in (2001, 2990, 2995, 2999))


@pytest.fixture
def night(alice):
    Station.objects.get(code="CA").members.add(alice)
    ingest(alice, embrace_night(["event", "event", "empty"]))
    return Night.objects.get()


def states():
    return list(Night.objects.order_by("pk").values_list("published", "embargo_until"))


def post(client, url, **data):
    return " ".join(map(str, client.post(url, data, follow=True).context["messages"]))


@pytest.fixture
def mixed(night):
    others = [(True, None), (True, PAST), (True, SOON), (False, LATE)]
    for day, (published, until) in enumerate(others, 1):
        night.camera.nights.create(
            date=date(2020, 1, day), published=published, embargo_until=until
        )


def test_publishing_many_hides_no_public_night_and_shortens_no_embargo(as_alice, mixed):
    said = post(as_alice, "/stations/CA/publish", published="yes", embargo_until=ASKED)
    assert states() == [(True, ASKED), (True, None), (True, PAST), (True, ASKED), (True, LATE)]
    assert said == (
        "1 night is still private, until an embargo that was set before has ended. "
        "2 nights are to become public on 2995-01-01. 2 nights are unchanged, being public already."
    )


@pytest.mark.parametrize("until", ["", PAST])
def test_nights_that_stay_embargoed_are_not_called_public(as_alice, mixed, until):
    said = post(as_alice, "/stations/CA/publish", published="yes", embargo_until=until)
    assert Night.objects.public().count() == 3
    assert said.startswith("1 night is now public. 2 nights are still private")


def test_making_many_private_shortens_no_embargo(as_alice, mixed):
    said = post(as_alice, "/stations/CA/publish", published="no", embargo_until=ASKED)
    assert states() == [(False, ASKED)] * 4 + [(False, LATE)]
    assert said == "3 nights are now private. 2 nights are private as before."
    said = post(as_alice, "/stations/CA/publish", published="yes", since=LATE)
    assert said.startswith("Nothing was changed")


def publish_forms(client, night):
    """The fields that the Publish button and the embargo form would send."""
    page = client.get(night.get_absolute_url()).text
    forms = re.findall(r'<form[^>]*/publish".*?</form>', page, re.S)
    return [dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)) for form in forms]


def test_a_stale_page_does_not_undo_a_colleagues_embargo(as_alice, night):
    url, (button, form) = f"/nights/{night.pk}/publish", publish_forms(as_alice, night)
    Night.objects.update(embargo_until=LATE)
    for until in ("", SOON):
        assert "Nothing was changed" in post(as_alice, url, **form | {"embargo_until": until})
        assert states() == [(False, LATE)]
    assert "public on 2999-01-01" in post(as_alice, url, **button)
    assert states() == [(True, LATE)]
    post(as_alice, url, **publish_forms(as_alice, night)[1] | {"embargo_until": ""})
    assert states() == [(True, None)]


@pytest.fixture
def snapshot(as_alice, night):
    key = as_alice.post("/api/snapshots", {"title": "A"}, "application/json").json()["key"]
    work()
    assert as_alice.post(f"/api/snapshots/{key}/publish").json()["published"]
    return Snapshot.objects.get()


def is_public(client, snapshot):
    paths = [f"/snapshots/{snapshot.key}/", f"/api/snapshots/{snapshot.key}/files/frames.csv"]
    responses = [client.get(path) for path in paths]
    seen = {response.status_code == 200 and bool(body(response)) for response in responses}
    [answer] = seen | {client.get("/api/snapshots").json()["count"] == 1}
    return answer


def test_a_snapshot_follows_its_nights_embargo_by_every_route(client, as_alice, night, snapshot):
    frames = f"/snapshots/{snapshot.key}/files/frames.csv"
    frozen = body(client.get(frames))
    post(as_alice, "/stations/CA/publish", published="yes", embargo_until=LATE)
    assert not is_public(client, snapshot)
    assert "Private until 2999-01-01" in as_alice.get(snapshot.get_absolute_url()).text
    as_alice.patch(f"/api/nights/{night.pk}", {"embargo_until": None}, "application/json")
    assert is_public(client, snapshot)
    post(as_alice, f"/nights/{night.pk}/publish", published="yes", embargo_until=SOON)
    assert not is_public(client, snapshot)
    as_alice.patch(f"/api/nights/{night.pk}", {"embargo_until": PAST}, "application/json")
    assert body(client.get(frames)) == frozen


@pytest.mark.parametrize("until", [None, PAST, LATE])
def test_a_deleted_night_keeps_its_last_embargo(client, night, snapshot, until):
    Night.objects.update(embargo_until=until)
    deletion.delete_night(night)
    assert is_public(client, snapshot) == (until != LATE)


@pytest.mark.parametrize("carried", [True, False])
def test_a_snapshot_follows_frames_to_another_night(client, night, snapshot, carried):
    Night.objects.update(embargo_until=ASKED)
    target = night.camera.nights.create(date=PAST, embargo_until=LATE if carried else SOON)
    night.frames.update(night=target)
    for _ in range(2):
        frames_moved.send(Night, source=night, target=target)
    deletion.delete_night(night)
    assert snapshot.embargo_until == (LATE if carried else ASKED)
    Night.objects.update(embargo_until=None)
    assert is_public(client, snapshot) == carried


@pytest.mark.parametrize("gone", ["night", "camera"])
def test_a_deleted_night_is_still_only_its_owners_to_publish(alice, bob, night, snapshot, gone):
    Snapshot.objects.update(published=False)
    deletion.delete_night(night) if gone == "night" else deletion.delete_camera(night.camera)
    with pytest.raises(snapshots.SnapshotError, match="not yours"):
        snapshots.publish(snapshot, bob)
    snapshots.publish(snapshot, alice)
    assert Snapshot.objects.get().published


@pytest.mark.parametrize("gone", ["night", "camera"])
def test_a_snapshot_follows_a_night_that_is_uploaded_again(client, alice, night, snapshot, gone):
    Night.objects.update(embargo_until=ASKED)
    deletion.delete_night(night) if gone == "night" else deletion.delete_camera(night.camera)
    ingest(alice, embrace_night(["event", "event", "empty"]))
    assert (states(), is_public(client, snapshot)) == ([(False, ASKED)], False)
    Night.objects.update(embargo_until=LATE)
    assert snapshot.embargo_until == LATE
    Night.objects.update(embargo_until=None)
    assert is_public(client, snapshot)


def test_a_strangers_camera_of_the_same_name_gets_no_say(bob, night, snapshot):
    Night.objects.update(embargo_until=ASKED)
    deletion.delete_camera(night.camera)
    Station.objects.get(code="CA").members.clear()
    ingest(bob, embrace_night(["empty"]))
    assert (states(), snapshot.embargo_until) == ([(False, None)], ASKED)


def test_an_admin_lifts_only_the_embargo_of_deleted_nights(client, admin_client, night, snapshot):
    url = snapshot.get_absolute_url()
    Night.objects.update(embargo_until=LATE)
    admin_client.post(f"{url}lift-embargo")
    deletion.delete_night(night)
    assert "lift-embargo" in admin_client.get(url).text
    assert not is_public(client, snapshot)
    assert "lift-embargo" not in admin_client.post(f"{url}lift-embargo", follow=True).text
    assert is_public(client, snapshot)
