"""The trained models that ship with Nightglow, and the model cards that describe them."""

from pathlib import Path

from classifier.tasks.registry import TASKS

# The learned view of each of the bubble starter's examples, for retraining beside them.
BUBBLE_EXAMPLES = Path(__file__).with_name("bubble_examples.safetensors")


def starter_path(task_name: str) -> Path:
    return TASKS[task_name].starter
