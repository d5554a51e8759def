"""The examples that the aurora starter learns from.

The labelled frames come from one camera and have no cloud or Moon class. The other examples teach
those classes on many cameras, including that one, so that the network cannot tell the class from
the camera.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage

from classifier.aurora.augmentation import whole_sky
from classifier.aurora.network import COMPACT
from classifier.aurora.task import AURORA
from classifier.common.arrays import Array
from classifier.simulation.aurora import AuroraNight, Conditions
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.handling import misjudge, rehandle
from classifier.simulation.heavens import Heavens
from classifier.simulation.textures import Texture, any_direction, log_uniform, sigmoid
from classifier.simulation.weather import Weather
from classifier.sky.contrast import stretch
from classifier.sky.disc import Disc, round_mask
from classifier.sky.lens import Lens
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.label_tables import read_table
from classifier.training.oath import open_oath
from classifier.training.sources import open_data

CLOUDY, MOON, CLEAR = frozenset({"cloudy"}), frozenset({"moon"}), frozenset({"no-aurora"})
ARC, DISCRETE = frozenset({"arc"}), frozenset({"discrete"})
FOLDER_CLASSES = {
    "clear": CLEAR,
    "cloudy": CLOUDY,
    "clouds": CLOUDY,
    "intermediate": CLOUDY | CLEAR,
}
# Model-labelled: stretches of the Poker Flat nights in which moonlit cloud hides any aurora.
POKER_FLAT_CLOUD = ("PF_image2017-12-01 03*", "PF_image2017-12-02 0[56]*")


@dataclass(frozen=True)
class Example:
    sky: Array
    classes: frozenset[str]
    night: str = ""


def ny_alesund(reference: Path) -> DataSet:
    with open_data(reference / "aurora/ny-alesund", AURORA) as data:
        return data


def lowell(reference: Path) -> DataSet:
    frames = []
    for _, row in read_table(reference / "sky/lowell/labels.csv", "file"):
        regions = int(row["cloudy_regions_of_33"])
        cover = CLOUDY if regions > 25 else CLEAR if regions < 4 else CLOUDY | CLEAR
        classes = MOON if row["moon_in_view"] == "True" else cover
        frames.append(LabelledFrame(reference / "sky/lowell" / row["file"], classes, row["file"]))
    return DataSet(AURORA, frames)


def other_cameras(reference: Path) -> DataSet:
    frames = [
        LabelledFrame(p, FOLDER_CLASSES[p.parent.name], p.stem)
        for p in sorted(reference.glob("sky/*/*/*"))
    ]
    for pattern in POKER_FLAT_CLOUD:
        paths = sorted((reference / "aurora/poker-flat-moonlit").glob(pattern))[::2]
        frames += [LabelledFrame(path, CLOUDY | MOON, path.stem) for path in paths]
    return DataSet(AURORA, [*frames, *open_oath(reference / "aurora/oath-excerpt").frames])


def dated_nights(reference: Path) -> list[list[str]]:
    others = [night for night in other_cameras(reference).station_nights if night[2]]
    return [*ny_alesund(reference).station_nights, *others]


def real(data: DataSet) -> list[Example]:
    skies = data.stack(partial(whole_sky, preset=COMPACT))
    return [Example(sky, f.classes, f.night) for sky, f in zip(skies, data.frames, strict=True)]


def simulated(seed: int) -> Example:
    rng = np.random.default_rng(seed)
    bright, folded = log_uniform(rng, 1.5, 25), rng.uniform(0.1, 0.75)
    no_cloud, some_cloud, overcast = (
        rng.uniform(-0.1, 0.03),
        rng.uniform(0, 0.25),
        rng.uniform(0.55, 1.4),
    )
    options = [
        (0.05, Conditions(bright, rng.uniform(0, 0.1), cloud_cover=no_cloud), ARC),
        (0.08, Conditions(bright, rng.uniform(0.75, 1), rng.uniform(0, 0.5), no_cloud), DISCRETE),
        (0.08, Conditions(bright, folded, rng.uniform(0, 0.5), no_cloud), ARC | DISCRETE),
        (0.08, Conditions(bright, rng.random(), bright / 6, no_cloud), AURORA.event_classes),
        (0.25, Conditions(cloud_cover=no_cloud), CLEAR),
        (0.04, Conditions(cloud_cover=some_cloud), CLEAR | CLOUDY),
        (0.25, Conditions(cloud_cover=overcast), CLOUDY),
        (0.17, Conditions(cloud_cover=rng.choice([no_cloud, some_cloud, overcast])), MOON),
    ]
    _, conditions, classes = options[rng.choice(len(options), p=[option[0] for option in options])]
    camera = SimulatedCamera(rng, 176)
    moonlight = log_uniform(rng, 1, 12) if classes == MOON else 0
    night = AuroraNight(rng, camera, log_uniform(rng, 0.6, 14), moonlight)
    pixels = rehandle(night.frame(0, conditions), rng)
    return Example(whole_sky(pixels, misjudge(camera.lens.disc, rng), COMPACT), classes)


def overlaid(example: Example, seed: int) -> Example:
    """Put a real frame behind a simulated horizon, and add simulated stars, cloud or Moon."""
    rng = np.random.default_rng(seed)
    size_px = len(example.sky)
    disc = Disc.inscribed(size_px, size_px)
    camera = SimulatedCamera(rng, size_px, Lens(disc, north_deg=rng.uniform(0, 360)))
    light = example.sky.astype(np.float32)
    if has_aurora := example.classes <= AURORA.event_classes:
        light **= rng.uniform(1, 2.5)  # as on a camera that sees only the brightest forms
    sky = 1 + light / np.percentile(light[round_mask(size_px)], 99) * log_uniform(rng, 1.5, 6)
    kind = rng.choice(
        ["stars", "cloud", "moon"], p=[0.8, 0.1, 0.1] if has_aurora else [0.4, 0.3, 0.3]
    )
    if kind == "stars":
        sky += Heavens(rng, camera, 70, starlight=log_uniform(rng, 1, 8)).radiance(0)
    elif kind == "cloud":
        weather = Weather(rng, camera)
        sky = weather.seen_from_ground(
            sky, weather.cloud(0, 1 if has_aurora else rng.uniform(0.6, 1)), 0
        )
    else:
        heavens = Heavens(rng, camera, 70, starlight=0, moonlight=log_uniform(rng, 4, 15))
        sky += heavens.moon_glare(0, haze=rng.uniform(0, 0.6))
    classes = {"stars": example.classes, "cloud": CLOUDY, "moon": MOON}[kind]
    return replace(example, sky=whole_sky(camera.expose(sky, rng), disc, COMPACT), classes=classes)


def distant(example: Example, seed: int) -> Example:
    """Push real aurora towards one horizon, under a dark, starry sky.

    Ny-Ålesund's frames stop well above the horizon. Wider lenses see aurora down there, where it
    looks small and sharp.
    """
    rng = np.random.default_rng(seed)
    size_px = len(example.sky)
    disc = Disc.inscribed(size_px, size_px)
    camera = SimulatedCamera(rng, size_px, Lens(disc))
    turn, push = any_direction(rng), rng.uniform(0.3, 0.7)
    place = camera.position * turn
    source = (place - push) / (1 - push * place + 1e-9)  # maps the disc onto itself
    rows_and_columns = (np.stack([source.imag, source.real]) + 1) * size_px / 2
    light = ndimage.map_coordinates(
        example.sky.astype(np.float32), rows_and_columns, order=1, mode="nearest"
    )
    light = stretch(light, round_mask(size_px)) ** rng.uniform(1, 2.5)
    edge = place.real - rng.uniform(-0.3, 0.3) + 0.12 * Texture.random(rng, 0.5, 2.5).at(place)
    light *= sigmoid(edge / log_uniform(rng, 0.02, 0.2))
    sky = (
        1
        + light * log_uniform(rng, 4, 18)
        + Heavens(rng, camera, 70, log_uniform(rng, 1, 10)).radiance(0)
    )
    camera.gain_counts = 2000  # a saturated blob would teach it that the Moon is aurora
    pixels = rehandle(camera.expose(sky + Weather(rng, camera).towns, rng), rng)
    return replace(example, sky=whole_sky(pixels, disc, COMPACT), classes=AURORA.event_classes)
