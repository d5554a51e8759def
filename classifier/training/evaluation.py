"""Scoring predictions against labels that may be sets of classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from classifier.common.arrays import Array
from classifier.sky.display import cover_picture
from classifier.training.datasets import DataSet
from classifier.training.metrics import calibration_error, interval_over_nights

SHEET_COLUMNS, SHEET_FRAMES, TILE_PX, CAPTION_PX = 8, 96, 160, 40


@dataclass(frozen=True)
class Score:
    """`low` and `high` bound a 95% interval from resampling nights; a single night has none."""

    measure: str
    label: str
    predicted: str
    value: float
    low: float | None = None
    high: float | None = None


def share(measure: str, label: str, right: Array, nights: Array) -> Score:
    interval = (
        interval_over_nights(lambda frames: right[frames].mean(), nights)
        if len(set(nights)) > 1
        else ()
    )
    return Score(measure, label, "", float(right.mean()), *interval)


def evaluate(data: DataSet, probabilities: Array) -> list[Score]:
    """Score each class, and then event or not. A measure that no frame can test is left out."""
    task, allowed, chosen = data.task, data.allowed, probabilities.argmax(1)
    right = allowed[np.arange(len(data)), chosen]
    scores = [
        share("accuracy", "all classes", right, data.nights),
        Score(
            "calibration error", "all classes", "", calibration_error(probabilities.max(1), right)
        ),
    ]
    for name in task.classes:
        scores += one_against_rest(data, chosen, {name}, name)
    scores += _confusion(
        np.array([frame.label for frame in data.frames]), np.array(task.classes)[chosen]
    )
    return scores + list(
        one_against_rest(
            data, chosen, set(task.event_classes), f"{task.subject} or not", whole=True
        )
    )


def one_against_rest(
    data: DataSet, chosen: Array, names: set[str], label: str, whole: bool = False
) -> Iterator[Score]:
    """Score these classes against all others, on the frames whose label settles the question.

    For example, the label `cloudy or moon` does not settle whether a frame is cloudy.
    """
    members = np.isin(data.task.classes, list(names))
    said = members[chosen]
    surely, surely_not = ~data.allowed[:, ~members].any(1), ~data.allowed[:, members].any(1)
    settled = surely | surely_not
    questions = {"sensitivity": surely, "specificity": surely_not} | (
        {"accuracy": settled} if whole else {}
    )
    for measure, frames in questions.items():
        if frames.any():
            yield share(measure, label, (said == surely)[frames], data.nights[frames])
    if whole:
        yes, no = data.task.subject, f"not {data.task.subject}"
        yield from _confusion(np.where(surely, yes, no)[settled], np.where(said, yes, no)[settled])


def _confusion(labels: Array, predicted: Array) -> Iterator[Score]:
    for label in np.unique(labels):
        for name, count in zip(
            *np.unique(predicted[labels == label], return_counts=True), strict=True
        ):
            yield Score("frames", str(label), str(name), int(count))


def mistakes(data: DataSet, probabilities: Array) -> list[int]:
    """Return the indices of the frames with a wrong answer, the most confident first."""
    wrong = np.flatnonzero(~data.allowed[np.arange(len(data)), probabilities.argmax(1)])
    return sorted(wrong.tolist(), key=lambda index: -probabilities[index].max())


def draw_mistakes(data: DataSet, probabilities: Array, path: Path) -> None:
    chosen, confidence = probabilities.argmax(1), probabilities.max(1)
    wrong = mistakes(data, probabilities)
    shown = wrong[:SHEET_FRAMES]
    rows = max(1, -(-len(shown) // SHEET_COLUMNS))
    sheet = Image.new("RGB", (SHEET_COLUMNS * TILE_PX, CAPTION_PX + rows * (TILE_PX + CAPTION_PX)))
    draw = ImageDraw.Draw(sheet)
    draw.text((4, 12), f"{len(wrong)} mistakes in {len(data)} frames; {len(shown)} shown")
    for place, index in enumerate(shown):
        frame = data.frames[index]
        tile = Image.fromarray(cover_picture(*frame.sky()).squeeze())
        x, y = (
            place % SHEET_COLUMNS * TILE_PX,
            CAPTION_PX + place // SHEET_COLUMNS * (TILE_PX + CAPTION_PX),
        )
        sheet.paste(tile.resize((TILE_PX, TILE_PX)), (x, y))
        said = f"said {data.task.classes[chosen[index]]}, {confidence[index]:.2f}"
        draw.text(
            (x + 4, y + TILE_PX), f"{frame.path.stem[:25]}\nis {frame.label}\n{said}", spacing=2
        )
    sheet.save(path, "PNG")
