import numpy as np
import pytest
import skimage.data

from classifier.aurora.task import AURORA
from classifier.models import model_file
from classifier.models.interface import load_model
from classifier.models.masks import unpack_mask
from classifier.simulation.airglow import AirglowNight
from classifier.simulation.aurora import AuroraNight, Conditions
from classifier.simulation.camera import SimulatedCamera
from classifier.sky.disc import Disc, round_mask
from classifier.starters import starter_path
from classifier.starters.builds import aurora_scores, bubble_scores, real_cameras
from classifier.tasks.registry import TASKS
from tests.support.files import LENS, sky


@pytest.fixture(scope="module")
def bubbles():
    return load_model(starter_path("bubbles").read_bytes())


@pytest.fixture(scope="module")
def aurora():
    return load_model(starter_path("aurora").read_bytes())


def explain(model, pixels, disc):
    return model.explain(model.prepare(pixels, disc)[None])[1][0]


def strongest_cell(reason, truth, disc):
    """The value of `truth` where the evidence is strongest, and in every cell."""
    evidence = np.array(reason.evidence)
    cells = disc.inner(reason.sky_radius).crop(truth, len(evidence))
    return cells.flat[evidence.argmax()], cells


def test_they_are_small_and_their_cards_are_current():
    assert sum(starter_path(task).stat().st_size for task in TASKS) < 30e6
    for task in TASKS:
        manifest, _ = model_file.unpack(starter_path(task).read_bytes())
        card = starter_path(task).with_suffix(".md").read_text(encoding="utf-8")
        assert len(manifest.metrics) >= 3
        assert all(table in card for table in manifest.metrics.values())


def test_bubbles_on_real_frames(bubbles, reference):
    checks = bubble_scores.embrace_checks(bubbles, reference)
    right = checks.pop("`event` and `empty` frames right"), checks.pop("`cloudy` frames right")
    assert right[0].sum() + right[1].sum() >= 42  # of 43
    assert not [name for name, passed in checks.items() if passed.mean() < 0.95]


def test_bubbles_are_not_seen_in_real_cloud_and_are_seen_over_real_clear_skies(bubbles, reference):
    """The starter was trained on these cameras, so this guards the build and is no score."""
    data = real_cameras.bubble_free_data(reference, ["MANGO CFS"])["MANGO CFS"]
    false_alarms, right, found = bubble_scores.camera_checks(bubbles, data)
    assert (false_alarms.any(), right.all()) == (False, True)
    assert found.mean() >= 0.9


def test_the_plain_arcs_of_dasc_are_arcs(aurora, reference):
    """The starter was trained on these too."""
    data = real_cameras.aurora_data(reference, ["DASC"])["DASC"]
    is_aurora, _, arcs = aurora_scores.camera_checks(aurora, data)
    assert (is_aurora.all(), arcs.sum()) == (True, 13)


def test_an_events_mask_covers_its_bubbles(bubbles):
    overlaps = []
    for seed in range(400_000, 400_060):
        night = AirglowNight.random(np.random.default_rng(seed), 128)
        frame, disc = night.frame(3), night.camera.lens.disc
        if frame.label == "event" and (why := explain(bubbles, frame.pixels, disc)).mask:
            mask = unpack_mask(why.mask)
            truth = (disc.inner(why.sky_radius).crop(frame.in_bubble, 56) > 0.5) & round_mask(56)
            overlaps.append((mask & truth).sum() / (mask | truth).sum())
    assert len(overlaps) > 15
    assert np.median(overlaps) > 0.6


def test_a_colour_frame_keeps_its_tints_when_a_level_is_subtracted(aurora):
    pixels = (sky() - np.median(sky()[:8, :8]))[..., None] * [1.2, 1, 0.8]
    plain, lowered = (aurora.prepare(p, LENS.disc) for p in (pixels, pixels - np.median(pixels)))
    assert np.abs(plain - lowered).mean() < 0.05


def test_green_makes_a_faint_glow_likelier_to_be_aurora(aurora):
    rng = np.random.default_rng(1)
    night = AuroraNight(rng, SimulatedCamera(rng, 128, LENS), 0.5)
    glow = night.aurora(0, Conditions(diffuse=0.4))[..., None]
    tints = [0.3, 2.4, 0.3], [1.45, 1, 0.55]
    pictures = [(1 + glow * tint) * night.camera.response[..., None] for tint in tints]
    shares = aurora.predict(np.stack([aurora.prepare(p, LENS.disc) for p in pictures]))
    green, orange = shares[:, :3].sum(1)
    assert green > orange + 0.2


def test_the_evidence_lies_on_the_bubble(bubbles):
    on_target, by_chance = [], []
    for seed in range(400_000, 400_080):
        night = AirglowNight.random(np.random.default_rng(seed), 128)
        frame, disc = night.frame(3), night.camera.lens.disc
        if frame.label == "event":
            inside = frame.depletion > 0.3 * frame.depth
            strongest, cells = strongest_cell(explain(bubbles, frame.pixels, disc), inside, disc)
            on_target.append(strongest > 0.5)
            by_chance.append(np.mean(cells > 0.5))
    assert len(on_target) > 20
    assert np.mean(on_target) > 0.85
    assert np.mean(by_chance) < 0.5


@pytest.mark.parametrize(
    ("conditions", "moonlight", "classes"),
    [
        (Conditions(curtains=6), 0, {"arc"}),
        (Conditions(curtains=6, folding=1), 0, {"discrete"}),
        (Conditions(), 0, {"no-aurora"}),
        (Conditions(cloud_cover=1), 0, {"cloudy"}),
        (Conditions(), 5, {"moon"}),
    ],
)
def test_aurora_on_grey_and_colour_cameras_at_any_turn_and_place(
    aurora, conditions, moonlight, classes
):
    rng = np.random.default_rng(0)
    pixels = AuroraNight(rng, SimulatedCamera(rng, 128, LENS), 6, moonlight).frame(0, conditions)
    shifted = np.pad(np.rot90(pixels), ((10, 40), (90, 5)), constant_values=pixels.min())
    shifted[-12:, :60:3] = pixels.max()  # a caption
    shares = bubble_scores.classify(aurora, [pixels, shifted, pixels[..., None] * [0.3, 1, 0.2]])
    assert {AURORA.classes[index] for index in shares.argmax(1)} == classes


def test_the_aurora_model_looks_at_the_moon(aurora):
    on_target = []
    for seed in range(500_000, 500_020):
        rng = np.random.default_rng(seed)
        night = AuroraNight(rng, SimulatedCamera(rng, 128, LENS), 3, moonlight=6)
        reason = explain(aurora, night.frame(0, Conditions()), LENS.disc)
        strongest, cells = strongest_cell(reason, night.heavens.moon_glare(0), LENS.disc)
        on_target.append(strongest >= np.percentile(cells, 75))
    assert np.mean(on_target) >= 0.8


def test_what_is_no_sky_is_unfamiliar(aurora):
    for picture in (skimage.data.camera(), skimage.data.page(), skimage.data.checkerboard()):
        assert explain(aurora, picture, Disc.inscribed(*picture.shape)).unfamiliar
