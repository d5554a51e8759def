"""A model file that leaves the site holds no training frame, unless an admin asks for that."""

import hashlib

import numpy as np
import pytest

from classifier.bubbles.examples import thumbnail, unpack_thumbnails
from classifier.bubbles.model import BubbleModel
from classifier.bubbles.recipes import PCA_RECIPES
from classifier.models import model_file
from classifier.models.interface import load_model, save_model
from classifier.starters import starter_path
from tests.support.archive import body, ingest
from tests.support.files import LENS, embrace_night, sky
from webapp.archive.models import Frame
from webapp.training import registry

LABELS = ["event", "empty", "cloudy"] * 3


def trained(recipe_name):
    recipe, frames = PCA_RECIPES[recipe_name], [sky(name) for name in LABELS]
    view = recipe.view(64)
    prepared = np.stack([view.prepare(frame, LENS.disc) for frame in frames])
    detector = recipe.detector().fit(view.matrices(prepared), np.array(LABELS))
    model = BubbleModel(view, detector, [thumbnail(frame, LENS.disc) for frame in frames])
    return model, prepared, registry.register(save_model(model, recipe_name))


def test_a_download_has_the_same_answers_no_pictures_and_the_hash(admin_client, alice):
    model, prepared, version = trained("xai-learned")
    url = f"/models/{version.pk}/download"
    copy, whole = body(admin_client.get(url)), body(admin_client.get(f"{url}?with_pictures=yes"))
    assert all(picture in whole and picture not in copy for picture in model.thumbnails)
    manifest, weights = model_file.unpack(copy)
    assert unpack_thumbnails(weights) == []
    assert manifest.options["copy_of_sha256"] == version.sha256 == hashlib.sha256(whole).hexdigest()
    np.testing.assert_array_equal(load_model(copy).predict(prepared), model.predict(prepared))

    received = registry.register(copy)
    assert body(admin_client.get(f"/models/{received.pk}/download")) == copy
    registry.activate(received)
    ingest(alice, embrace_night(["event"]))
    page = admin_client.get(Frame.objects.get().get_absolute_url()).text
    assert "came without their pictures" in page
    assert "neighbour-0" not in page


@pytest.mark.parametrize("recipe", ["2dpca-raw", "xai-radon", "xai-equalized"])
def test_a_model_made_of_its_frames_leaves_only_when_asked(admin_client, archive, recipe):
    *_, version = trained(recipe)
    url = f"/models/{version.pk}/download"
    assert "To pass it on all the same" in admin_client.get(url, follow=True).text
    whole = body(admin_client.get(f"{url}?with_pictures=yes"))
    assert hashlib.sha256(whole).hexdigest() == version.sha256


def test_a_starter_downloads_as_it_is(admin_client, archive):
    url = f"/models/{registry.active('bubbles').pk}/download"
    assert body(admin_client.get(url)) == starter_path("bubbles").read_bytes()
