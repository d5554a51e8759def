"""The real cameras that the starters learn from and are scored on, with their frames' labels.

Each camera is in one of five folds, and is scored by the model that was trained without its fold.
Cameras that stand at one site share a fold, except that THEMIS is apart from REGO and TREx.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from classifier.aurora.task import AURORA
from classifier.bubbles.task import BUBBLES
from classifier.pipeline.answers import Answers
from classifier.tasks import OR, Task
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.label_tables import read_table
from classifier.training.oath import open_oath
from classifier.training.placing import placed

FOLDS = 5
CHOSEN_ON = (0, 1, 2)  # recipes are chosen on these; the other two are scored once, at the end
CLEAR, CLOUDY, MOON = frozenset({"no-aurora"}), frozenset({"cloudy"}), frozenset({"moon"})
ARC, DIFFUSE, DISCRETE = frozenset({"arc"}), frozenset({"diffuse"}), frozenset({"discrete"})
FOLD_OF = {
    **dict.fromkeys(["MANGO CFS", "MANGO BLO", "Kitt Peak", "TREx", "REGO"], 0),
    **dict.fromkeys(["MANGO LOW", "Lowell", "KHO, 2013", "KHO, Sony"], 1),
    **dict.fromkeys(["MANGO MDK", "DASC", "Poker Flat, colour", "Arecibo"], 2),
    **dict.fromkeys(["MANGO CVO", "THEMIS", "indi-allsky"], 3),
    **dict.fromkeys(["Four others", "Colour movie", "SMILE", "OMTI"], 4),
}
CREDITS = [
    "Ny-Ålesund frames: University of Oslo, labelled by K. O. L. Olsen (2022); no terms stated",
    "Lowell frames and cloud labels: Mommert 2020, BSD-3-Clause; the Moon is model-labelled",
    "MANGO frames, sorted in mangonetwork/cloud-detection and 1n0r1/airglow-cloud-detection",
    "KHO frames, sorted in alessandromarocco/KHO-AutomaticCloudinessEstimation, GPL-3.0",
    "Model-labelled frames of other cameras; the starter's card gives their sources and terms",
    "ImageNet weights: timm mobilenetv3_large_100.ra_in1k, Apache-2.0",
]


@dataclass(frozen=True)
class Files:
    camera: str
    pattern: str
    classes: frozenset[str]
    frames: range = range(1)  # of each file
    every: int = 1  # of the files


FORT_SMITH, ARECIBO, COLOUR_MOVIE = "movies/*fsmi.mp4", "movies/*.avi", "movies/keogram*.mp4"
POKER_FLAT = "aurora/poker-flat-moonlit/PF_image2017-12-"
# These take their labels from their sources' names and folders.
SORTED_BY_THEIR_OWNERS = (
    Files("MANGO BLO", "sky/mango/clear/*-blo-*", CLEAR),
    Files("MANGO BLO", "sky/mango/cloudy/*-blo-*", CLOUDY),
    Files("MANGO LOW", "sky/mango/clear/*-low-*", CLEAR),
    Files("MANGO LOW", "sky/mango/cloudy/*-low-*", CLOUDY),
    Files("KHO, Sony", "sky/longyearbyen/clear/*", CLEAR),
    Files("KHO, Sony", "sky/longyearbyen/clouds/*", CLOUDY),
    Files("KHO, Sony", "sky/longyearbyen/intermediate/*", CLEAR | CLOUDY),
    Files("indi-allsky", "sky/indi-allsky/*no_clouds*", CLEAR),
    Files("indi-allsky", "sky/indi-allsky/*full_clouds*", CLOUDY),
    Files("indi-allsky", "sky/indi-allsky/*transparent*", CLEAR | CLOUDY),
    Files("indi-allsky", "sky/indi-allsky/*moon*", MOON),
)
MODEL_LABELLED = (
    Files("Kitt Peak", "sky/kitt-peak/[23].png", MOON | CLOUDY),
    Files("Kitt Peak", "sky/kitt-peak/7-14.png", CLEAR),
    Files("Kitt Peak", "sky/kitt-peak/8-2.png", CLEAR),
    Files("Kitt Peak", "sky/kitt-peak/7-1[35].png", CLOUDY),
    Files("Kitt Peak", "sky/kitt-peak/8-1.png", CLOUDY),
    Files("Kitt Peak", "sky/kitt-peak/7-19.png", CLEAR | CLOUDY),
    Files("Kitt Peak", "sky/kitt-peak/7-[23]?.png", CLEAR | CLOUDY),
    Files("Four others", "sky/others/2022*", CLOUDY),
    Files("Four others", "sky/others/[AIt]*", CLEAR),
    Files("Arecibo", ARECIBO, MOON, range(0, 36, 4)),
    Files("Arecibo", ARECIBO, MOON | CLOUDY | CLEAR, range(36, 46, 2)),
    Files("Arecibo", ARECIBO, CLOUDY, range(46, 54, 2)),
    Files("Arecibo", ARECIBO, CLOUDY | CLEAR, range(54, 58, 2)),
    Files("Arecibo", ARECIBO, CLEAR, range(58, 63, 2)),
    Files("THEMIS", "formats/*asf_gako*", CLEAR, range(0, 23, 11)),
    Files("THEMIS", "aurora/themis-gillam*/*", MOON | CLOUDY),
    Files("THEMIS", FORT_SMITH, ARC, range(0, 60, 15)),
    Files("THEMIS", FORT_SMITH, ARC | DISCRETE, range(60, 120, 20)),
    Files("THEMIS", FORT_SMITH, DIFFUSE | DISCRETE, range(120, 400, 35)),
    Files("TREx", "formats/*rgb-04*", ARC),
    Files("TREx", "formats/trex-blue/*", CLEAR | CLOUDY),
    Files("OMTI", "formats/C62_*", DISCRETE),
    Files("DASC", "aurora/dasc-2015*/*", ARC),
    Files("DASC", "aurora/dasc-2023*/20230319*", ARC),
    Files("DASC", "aurora/dasc-2023*/20230314*", AURORA.event_classes),
    Files("Poker Flat, colour", f"{POKER_FLAT}01 03*", MOON | CLOUDY, every=2),
    Files("Poker Flat, colour", f"{POKER_FLAT}02 0[56]*", MOON | CLOUDY, every=2),
    Files("Poker Flat, colour", f"{POKER_FLAT}02 07:[34]*", DIFFUSE | DISCRETE),
    Files("KHO, 2013", "aurora/longyearbyen-2013*/*", ARC | DISCRETE, every=14),
    Files("Colour movie", COLOUR_MOVIE, AURORA.event_classes, range(12, 217, 12)),
)


def aurora_data(reference: Path, cameras: Iterable[str] = FOLD_OF) -> dict[str, DataSet]:
    """Return each camera's frames with the aurora task's classes, placed as `evaluate` would."""
    return _data_sets(AURORA, list(_labelled(reference)), reference, cameras)


def bubble_free_data(reference: Path, cameras: Iterable[str] = FOLD_OF) -> dict[str, DataSet]:
    """Return the frames without aurora, with the bubble task's classes. None shows a bubble."""
    frames = [
        (camera, replace(frame, classes=bubble_classes(frame.classes)))
        for camera, frame in _labelled(reference)
        if frame.classes.isdisjoint(AURORA.event_classes)
    ]
    return _data_sets(BUBBLES, frames, reference, cameras)


def dated_nights(reference: Path, with_aurora: bool) -> list[list[str]]:
    """List the nights that a starter learns from, as far as the files' names tell them."""
    data = (aurora_data if with_aurora else bubble_free_data)(reference)
    return [night for own in data.values() for night in own.station_nights if night[2]]


def bubble_classes(aurora_classes: frozenset[str]) -> frozenset[str]:
    sure = {CLEAR: ["empty"], CLOUDY: ["cloudy"]}
    return frozenset(sure.get(aurora_classes, ["empty", "cloudy"]))


def _data_sets(
    task: Task, labelled: list[tuple[str, LabelledFrame]], reference: Path, cameras: Iterable[str]
) -> dict[str, DataSet]:
    data = {}
    for camera in cameras:
        if frames := [frame for name, frame in labelled if name == camera]:
            names = {frame.path: str(frame.path.relative_to(reference)) for frame in frames}
            data[camera] = DataSet(task, placed(frames, names, Answers(), task))
    return data


def _labelled(reference: Path) -> Iterator[tuple[str, LabelledFrame]]:
    for files in (*SORTED_BY_THEIR_OWNERS, *MODEL_LABELLED, *_in_tables(reference)):
        for path in sorted(reference.glob(files.pattern))[:: files.every]:
            for index in files.frames:
                yield files.camera, LabelledFrame(path, files.classes, "", index)
    for frame in open_oath(reference / "aurora/oath-excerpt").frames:
        yield "THEMIS", replace(frame, night="")


def _in_tables(reference: Path) -> Iterator[Files]:
    for _, row in read_table(reference / "sky/mango-raw/labels.csv", "file"):
        classes = {"clear": CLEAR, "cloudy": CLOUDY}.get(row["sky"], CLEAR | CLOUDY)
        classes = MOON if "low-greenline-20220118" in row["file"] else classes  # model-labelled
        site = row["file"].split("-")[1].upper()
        yield Files(f"MANGO {site}", f"sky/mango-raw/{row['file']}", classes)
    for _, row in read_table(reference / "sky/lowell/labels.csv", "file"):
        regions = int(row["cloudy_regions_of_33"])
        cover = CLOUDY if regions > 25 else CLEAR if regions < 4 else CLOUDY | CLEAR
        classes = MOON if row["moon_in_view"] == "True" else cover
        yield Files("Lowell", f"sky/lowell/{row['file']}", classes)
    for _, row in read_table(reference / "aurora/calgary-figures/labels.csv", "file"):
        network = Path(row["file"]).stem.partition("_")[2].partition("-")[0]
        if row["label"] != "unsure":
            classes = frozenset(row["label"].split(OR))
            yield Files(network, f"aurora/calgary-figures/{row['file']}", classes)
