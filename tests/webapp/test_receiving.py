import io
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from classifier.readers import limits
from tests.support.archive import ingest, outcomes, work
from tests.support.files import embrace_night, png, sky, zipped
from webapp.accounts.models import Token
from webapp.archive.models import Night, SourceFile
from webapp.jobs.models import Job
from webapp.storage import blobs
from webapp.uploads.models import Upload


def start(client):
    return f"/api/uploads/{client.post('/api/uploads').json()['id']}"


def put(client, url, data, name="night/a.tif", **query):
    return client.put(f"{url}/file?{urlencode({'name': name, 'size': len(data)} | query)}", data)


def received(client, url, **stamps):
    files = [{"name": name, "stamp": stamp} for name, stamp in stamps.items()]
    return client.post(f"{url}/manifest", {"files": files}, "application/json").json()["received"]


def test_a_file_is_kept_byte_for_byte_under_its_name_once(as_alice):
    url = start(as_alice)
    assert [put(as_alice, url, b"frame").status_code for _ in range(2)] == [204, 204]
    source = SourceFile.objects.get()
    assert (source.name, blobs.read_bytes(source.sha256)) == ("night/a.tif", b"frame")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({"size": 6}, "5 bytes arrived, not 6"),
        ({"size": 9 << 30}, "8 GiB"),
        ({"name": "x" * 601}, "600 characters"),
        ({"name": "a\0.tif"}, "must be text"),
    ],
)
def test_refusals_store_nothing(as_alice, query, reason):
    response = put(as_alice, start(as_alice), b"frame", **query)
    assert response.status_code == 400
    assert reason in response.json()["detail"]
    assert not SourceFile.objects.exists()


def test_an_upload_takes_only_so_many_files(as_alice, alice):
    url = start(as_alice)
    alice.upload_set.update(file_count=limits.MAX_FILES)
    assert "100,000 files" in put(as_alice, url, b"frame").json()["detail"]


def test_a_submitted_upload_is_queued_once_and_takes_no_more(as_alice):
    url = start(as_alice)
    put(as_alice, url, b"frame")
    for _ in range(2):
        as_alice.post(f"{url}/submit")
    assert Job.objects.count() == 1
    assert "closed" in put(as_alice, url, b"late").json()["detail"]


def test_an_interrupted_upload_offers_to_process_what_arrived(as_alice):
    url = start(as_alice)
    put(as_alice, url, b"frame")
    assert "Process what arrived" in as_alice.get(url.removeprefix("/api") + "/").text
    assert "Interrupted" in as_alice.get("/uploads/").text


def test_only_what_is_missing_or_changed_is_sent_again(as_alice, client, bob):
    for name in "ab":
        put(as_alice, start(as_alice), name.encode(), name, stamp="1 100")
    assert received(as_alice, start(as_alice), a="1 100", b="1 200", c="1 100") == ["a"]
    client.force_login(bob)
    assert received(client, start(client), a="1 100") == []  # naming a file does not get it


def test_the_quota_counts_each_file_once_and_what_archives_hold(as_alice, alice, bob, settings):
    settings.QUOTA_GB = 100e-9 * 1000
    ingest(bob, {"theirs": b"x" * 60_000})
    url = start(as_alice)
    assert [put(as_alice, url, b"x" * 60_000, name).status_code for name in "a"] == [204]
    assert alice.used_bytes() == 60_000
    assert "quota" in put(as_alice, url, b"y" * 60_000, "b").json()["detail"]
    [(_, reason)] = outcomes(ingest(alice, {"small.zip": zipped({"big": bytes(90_000)})})).values()
    assert "quota" in reason


def test_a_night_grows_as_a_token_feeds_it(client, alice):
    headers = {"Authorization": f"Bearer {Token(user=alice).issue()}"}
    for count, (name, data) in enumerate(embrace_night(["event"] * 3).items(), 1):
        assert client.put(f"/api/files/{name}", data, headers=headers).json()["files"] == count
        work()
        assert Night.objects.get().summary.frames == count


def test_a_feed_is_asked_about_its_camera_once(as_alice):
    def feed(minute):
        sent = as_alice.put(f"/api/files/image-2024010522{minute}00.png", png(sky()))
        url = f"/api/uploads/{sent.json()['id']}"
        work()
        return url, as_alice.get(url).json()["questions"]

    feed("09")
    Upload.objects.update(created_at=timezone.now() - timedelta(1))
    url, [asked] = feed(10)
    answers = {"station": "TRO", "latitude": 69.6, "longitude": 18.9, "filter": "white"}
    url = f"{url}/questions/{asked['question']}"
    assert "clock_zone" in as_alice.post(url, answers, "application/json").json()["detail"]
    as_alice.post(url, answers | {"clock_zone": "UTC"}, "application/json")
    assert feed(11)[1] == []
    night = Night.objects.get()
    assert night.summary.frames == 3

    setup = {"valid_from": "1950-01-01", "half_angle_deg": 90, "horizon_cut_deg": 0}
    as_alice.post(night.camera.get_absolute_url(), setup | {"clock_zone": "Europe/Oslo"})
    work()
    assert Night.objects.get(pk=night.pk).summary.start.hour == 21


def test_sending_a_file_again_mends_its_stored_copy(as_alice):
    put(as_alice, start(as_alice), b"frame", "a", stamp="1")
    blobs.delete(sha256 := SourceFile.objects.get().sha256)
    assert received(as_alice, start(as_alice), a="1") == []
    default_storage.save(blobs.name_of(sha256), io.BytesIO(b"rot"))
    put(as_alice, start(as_alice), b"frame", "a")
    assert blobs.read_bytes(sha256) == b"frame"
