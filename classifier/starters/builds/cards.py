"""Writing the tables of the starters' model cards."""

import re
from collections.abc import Iterable

from classifier.starters import starter_path
from classifier.training.evaluation import Score


def with_interval(score: Score) -> str:
    return f"{score.value:.1%} ({score.low:.1%} to {score.high:.1%})"


def markdown_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    names = list(header)
    return "\n".join(
        f"| {' | '.join(map(str, row))} |" for row in [names, ["---"] * len(names), *rows]
    )


def fill_card(task_name: str, tables: dict[str, str]) -> None:
    """Replace the table after each `<!-- name -->` line of a card, to keep the card current."""
    card = starter_path(task_name).with_suffix(".md")
    text = card.read_text(encoding="utf-8")
    for name, table in tables.items():
        before, marker, after = text.partition(f"<!-- {name} -->\n")
        text = f"{before}{marker}{table}\n" + re.sub(r"\A(\|.*\n)*", "", after)
    card.write_text(text, encoding="utf-8")
