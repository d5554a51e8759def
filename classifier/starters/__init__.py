"""The trained models that ship with Nightglow, and the model cards that describe them."""

from pathlib import Path

from classifier.tasks.registry import TASKS

# The learned view's matrices for the bubble starter's examples. Retraining adds the user's examples
# to these.
BUBBLE_EXAMPLES = Path(__file__).with_name("bubble_examples.safetensors")


def starter_path(task_name: str) -> Path:
    return TASKS[task_name].starter
