"""An upgrade brings a new starter, and the site offers it to its admins."""

from dataclasses import replace
from datetime import timedelta

import pytest

from classifier.models import model_file
from classifier.starters import starter_path
from tests.support.archive import ingest, label, work
from tests.support.files import DARK_AT_CARIRI, embrace_night
from webapp.archive.models import Camera, Frame, Label, Night
from webapp.training import new_starters, registry
from webapp.training.models import Activation, ModelVersion
from worker.cli.arguments import build_parser
from worker.cli.listing import models

PAGES = ("/", "/uploads/", "/models/")
HEADLINE = "a better starter for plasma bubbles"


def another_model(name):
    """The starter's weights, in a file with another hash."""
    manifest, weights = model_file.unpack(starter_path("bubbles").read_bytes())
    return model_file.pack(replace(manifest, split=name), weights)


@pytest.fixture
def upgrade(archive, monkeypatch, tmp_path):
    def install(release="second release"):
        path = tmp_path / "bubbles.ngmodel"
        path.write_bytes(another_model(release))
        paths = {"bubbles": path, "aurora": starter_path("aurora")}
        monkeypatch.setattr(registry, "starter_path", paths.get)
        registry.register_starters()
        return ModelVersion.objects.get(manifest__split=release)

    return install


def add_night(owner, station="CA"):
    start = DARK_AT_CARIRI + timedelta(hours=3)
    ingest(owner, embrace_night(["event", "empty"], start, f"O6_{station}"))
    return Night.objects.get(camera__station__code=station)


def answer(client, starter, choice, **fields):
    fields["choice"] = choice
    return client.post(f"/models/{starter.pk}/answer-offer", fields, follow=True)


def run_models(capsys, *arguments):
    models(build_parser().parse_args(["models", *arguments]))
    return capsys.readouterr().err


def test_a_fresh_site_has_no_notice_even_with_its_own_model(archive, admin_client, capsys):
    registry.activate(registry.register(another_model("ours")))
    registry.register_starters()
    assert not any("better starter" in admin_client.get(page).text for page in PAGES)
    assert run_models(capsys) == ""


def test_one_click_reprocesses_all_but_cameras_with_their_own_model(
    admin_client, alice, as_alice, upgrade
):
    old, usual, special = registry.active("bubbles"), add_night(alice), add_night(alice, "CP")
    label(as_alice, usual.frames.all()[:1], "cloudy")
    own, labels = registry.register(another_model("ours")), list(Label.objects.values())
    registry.activate(own, [special.camera])
    new = upgrade()
    assert registry.active("bubbles") == old
    for text in (admin_client.get(page).text for page in PAGES):
        assert "classifies 1 earlier night again" in text
        assert "1 camera keeps its own model" in text
    assert HEADLINE not in as_alice.get("/uploads/").text + as_alice.get("/").text

    assert "1 night will be classified again" in answer(admin_client, new, "reprocess").text
    work()
    assert [Night.objects.get(pk=night.pk).model for night in (usual, special)] == [new, old]
    assert Frame.objects.filter(night=usual, predictions__model=new).count() == 2
    assert Camera.objects.get(pk=special.camera_id).model == own
    assert labels == list(Label.objects.values()) != []
    assert HEADLINE not in admin_client.get("/models/").text


def test_a_double_click_takes_one_roll_back_and_a_stale_tab_cannot_undo_that(
    admin_client, alice, upgrade
):
    old, _, new = registry.active("bubbles"), add_night(alice), upgrade()
    answer(admin_client, new, "activate")
    assert f"The active model is {new}" in answer(admin_client, new, "activate").text
    assert not Night.objects.get().awaits_model
    admin_client.post(f"/models/bubbles/roll-back/{Activation.objects.get().pk}")
    registry.register_starters()  # as every start does
    assert "no longer open" in answer(admin_client, new, "reprocess").text
    assert (registry.active("bubbles"), new_starters.offers()) == (old, [])
    assert not Night.objects.get().awaits_model


def test_a_dismissal_lasts_until_the_next_release(admin_client, upgrade):
    old, second = registry.active("bubbles"), upgrade()
    assert "no answer was chosen" in answer(admin_client, second, "").text
    assert answer(admin_client, second, "dismiss", next="/uploads/").wsgi_request.path == PAGES[1]
    registry.register_starters()
    answer(admin_client, second, "activate")  # from a colleague's tab
    assert (registry.active("bubbles"), new_starters.offers()) == (old, [])
    upgrade("third release")
    fourth = upgrade("fourth release")
    assert [offer.starter for offer in new_starters.offers()] == [fourth]


def test_a_sites_own_model_is_not_replaced(admin_client, upgrade, capsys):
    new, own = upgrade(), registry.register(another_model("ours"))
    assert ">Activate</button>" in admin_client.get("/").text
    registry.activate(own)
    page = admin_client.get("/").text
    assert f"Your own model, {own}, stays active" in page
    assert "Activate" not in page
    answer(admin_client, new, "reprocess")  # from the tab that was opened before
    said = run_models(capsys, "--new-starters", "reprocess")
    assert said.startswith("Nothing was changed.")
    assert said.endswith("--new-starters dismiss\n")
    assert registry.active("bubbles") == own


def test_the_command_line_offers_a_starter_that_was_uploaded_and_never_tried(
    alice, upgrade, capsys
):
    add_night(alice)
    registry.register(another_model("second release"), tried=False)
    new, said = upgrade(), run_models(capsys)
    assert HEADLINE in said
    assert "nightglow models --new-starters reprocess" in said
    assert HEADLINE not in run_models(capsys, "--new-starters", "reprocess")
    assert registry.active("bubbles") == new
    assert Night.objects.get().awaits_model
