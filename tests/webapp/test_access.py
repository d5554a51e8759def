import pytest
from django.urls import reverse

from tests.support.archive import ingest
from tests.support.files import embrace_night, png, sky
from webapp.archive import urls as archive_urls
from webapp.archive.models import Night
from webapp.training.models import ModelVersion
from webapp.uploads import urls as upload_urls

NIGHT_ROUTES = ["night", "cover", "vertical-keogram", "horizontal-keogram"]
FRAME_ROUTES = ["frame", "frame-raw", "frame-equalized", "frame-evidence", "frame-layer"]
OWNER_ROUTES = ["night-publish", "night-retry"]
UPLOAD_ROUTES = {
    "upload": "get",
    "upload-progress": "get",
    "upload-file": "put",
    "upload-submit": "post",
    "upload-retry": "post",
}
LISTS = ["gallery", "archive", "upload-new"]


@pytest.fixture
def night(alice):
    ingest(alice, embrace_night(["event"] * 3))
    return Night.objects.get()


def statuses(client, night):
    urls = [reverse(name, args=[night.pk]) for name in NIGHT_ROUTES]
    urls += [reverse(name, args=[night.frames.first().pk]) for name in FRAME_ROUTES]
    urls += [reverse("frame-neighbour", args=[night.frames.first().pk, 0])]
    return {client.get(url).status_code for url in urls}


def test_every_route_is_covered_here():
    routes = {route.name for route in archive_urls.urlpatterns + upload_urls.urlpatterns}
    assert routes == {
        *NIGHT_ROUTES,
        *FRAME_ROUTES,
        *OWNER_ROUTES,
        *UPLOAD_ROUTES,
        *LISTS,
        "frame-neighbour",
    }


def test_a_new_night_is_seen_by_its_owner_and_admins_only(client, night, alice, bob, admin_user):
    for user, status in [(None, 404), (bob, 404), (alice, 200), (admin_user, 200)]:
        if user:
            client.force_login(user)
        assert statuses(client, night) == {status}
        assert ("Cariri" in client.get("/archive/").text) == (status == 200)
        assert "Cariri" not in client.get("/").text


def test_an_ownerless_night_is_not_everyones(client, bob):
    ingest(None, embrace_night(["event"]))
    assert statuses(client, Night.objects.get()) == {404}
    client.force_login(bob)
    assert statuses(client, Night.objects.get()) == {404}


def test_publishing_and_taking_back(client, night, alice):
    for choice, status in [("yes", 200), ("no", 404)]:
        client.force_login(alice)
        client.post(reverse("night-publish", args=[night.pk]), {"published": choice})
        client.logout()
        assert statuses(client, night) == {status}
        assert ("Cariri" in client.get("/").text) == (status == 200)


@pytest.mark.parametrize("route", OWNER_ROUTES)
def test_a_published_night_is_still_only_its_owners_to_change(client, night, bob, route):
    Night.objects.update(published=True)
    url = reverse(route, args=[night.pk])
    assert client.post(url).url.startswith("/accounts/login/")
    client.force_login(bob)
    assert client.post(url).status_code == 404


def test_an_upload_is_its_owners(client, night, bob):
    def answers():
        pk = night.uploads.get().pk
        return {
            getattr(client, verb)(reverse(name, args=[pk])).status_code
            for name, verb in UPLOAD_ROUTES.items()
        }

    assert answers() == {302}
    assert client.post("/uploads/").status_code == 302
    client.force_login(bob)
    assert answers() == {404}


def test_shared_caches_may_not_keep_pictures(client, night, alice):
    client.force_login(alice)
    assert "private" in client.get(reverse("cover", args=[night.pk]))["Cache-Control"]


def test_file_names_stay_text(client, alice):
    upload = ingest(alice, {"<b>a</b>.png": b"", "<b>b</b>_20240101_000000.png": png(sky())})
    client.force_login(alice)
    page = client.get(upload.get_absolute_url()).text
    assert page.count("&lt;b&gt;") == 2
    assert "<b>" not in page


def test_only_a_starters_examples_are_public(client, night, alice, admin_user):
    ModelVersion.objects.update(starter=False)
    url = reverse("frame-neighbour", args=[night.frames.first().pk, 0])
    for user, status in [(alice, 404), (admin_user, 200)]:
        client.force_login(user)
        assert client.get(url).status_code == status
