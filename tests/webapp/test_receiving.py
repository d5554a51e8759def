from urllib.parse import urlencode

import pytest

from webapp import blobs
from webapp.archive.models import SourceFile
from webapp.jobs.models import Job


@pytest.fixture
def url(client, alice):
    client.force_login(alice)
    return client.post("/uploads/").json()["url"]


def put(client, url, data, name="night/a.tif", **query):
    return client.put(f"{url}file?{urlencode({'name': name, 'size': len(data)} | query)}", data)


def test_a_file_is_kept_byte_for_byte_under_its_name_once(client, url):
    assert [put(client, url, b"frame").status_code for _ in range(2)] == [204, 204]
    source = SourceFile.objects.get()
    assert (source.name, blobs.read_bytes(source.sha256)) == ("night/a.tif", b"frame")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({"size": 6}, "5 bytes arrived, not 6"),
        ({"size": 9 << 30}, "8 GiB"),
        ({"size": "big"}, "name and size"),
        ({"name": "x" * 601}, "600 characters"),
    ],
)
def test_refusals_store_nothing(client, url, query, reason):
    response = put(client, url, b"frame", **query)
    assert response.status_code == 400
    assert reason in response.json()["error"]
    assert not SourceFile.objects.exists()


def test_a_submitted_upload_is_queued_once_and_takes_no_more(client, url):
    put(client, url, b"frame")
    for _ in range(2):
        client.post(f"{url}submit")
    assert Job.objects.count() == 1
    assert "closed" in put(client, url, b"late").json()["error"]


def test_an_interrupted_upload_offers_to_process_what_arrived(client, url):
    put(client, url, b"frame")
    assert "Process what arrived" in client.get(url).text
    assert "Interrupted" in client.get("/uploads/").text
