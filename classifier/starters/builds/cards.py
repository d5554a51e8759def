"""Writing the tables of the starters' model cards."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from classifier.common.arrays import Array
from classifier.starters import starter_path
from classifier.starters.builds.real_cameras import CHOSEN_ON, FOLD_OF
from classifier.training.evaluation import Score


def with_interval(score: Score) -> str:
    return f"{score.value:.1%} ({score.low:.1%} to {score.high:.1%})"


def markdown_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    names = list(header)
    return "\n".join(
        f"| {' | '.join(map(str, row))} |" for row in [names, ["---"] * len(names), *rows]
    )


def out_of(passed: Array) -> str:
    return f"{passed.sum()} of {len(passed)}" if len(passed) else ""


def by_camera_table(header: Sequence[str], checks: Mapping[str, Sequence[Array]]) -> str:
    """Tabulate how many of each camera's frames each check is true for, and add them up."""
    rows = [(camera, FOLD_OF[camera], *map(out_of, own)) for camera, own in checks.items()]
    totals = {
        "Those chosen on": [camera for camera in checks if FOLD_OF[camera] in CHOSEN_ON],
        "Those scored once": [camera for camera in checks if FOLD_OF[camera] not in CHOSEN_ON],
        "All": list(checks),
    }
    for name, cameras in totals.items():
        pooled = map(np.concatenate, zip(*map(checks.__getitem__, cameras), strict=True))
        rows.append((f"**{name}**", "", *(f"{out_of(own)} ({own.mean():.1%})" for own in pooled)))
    return markdown_table(["Camera", "Fold", *header], rows)


def fill_card(task_name: str, tables: dict[str, str]) -> None:
    """Replace the table after each `<!-- name -->` line of a card, to keep the card current."""
    card = starter_path(task_name).with_suffix(".md")
    text = card.read_text(encoding="utf-8")
    for name, table in tables.items():
        before, marker, after = text.partition(f"<!-- {name} -->\n")
        text = f"{before}{marker}{table}\n" + re.sub(r"\A(\|.*\n)*", "", after)
    card.write_text(text, encoding="utf-8")
