"""The models that ship with Nightglow, their cards, and the recipes that rebuild them."""

from pathlib import Path


def starter_path(task_name: str) -> Path:
    return Path(__file__).with_name(f"{task_name}.ngmodel")
