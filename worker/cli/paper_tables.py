"""Printing the tables of either paper."""

import sys
from collections.abc import Iterable
from dataclasses import astuple, fields
from typing import Any

from classifier.simulation import is_simulated
from classifier.training.datasets import DataSet
from webapp.common.tables import write_csv


def say(text: str) -> None:
    print(text, file=sys.stderr)


def has_simulated_frames(data: DataSet) -> bool:
    return any(is_simulated(frame.path.name) for frame in data.frames)


def print_rows(row_class: type[Any], rows: Iterable[Any], simulated: bool) -> None:
    """Print dataclasses as CSV, each at once, so that an interrupted run keeps what it has."""
    write_csv([[*(field.name for field in fields(row_class)), "simulated"]], sys.stdout)
    for row in rows:
        write_csv([[*astuple(row), simulated]], sys.stdout)
        sys.stdout.flush()
