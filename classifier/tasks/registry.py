"""Every task, by name."""

from classifier.aurora.task import AURORA
from classifier.bubbles.task import BUBBLES
from classifier.tasks import Task

TASKS = {task.name: task for task in (BUBBLES, AURORA)}
CLASSES = list(dict.fromkeys(name for task in TASKS.values() for name in task.classes))

BUBBLE_FILTER = "630.0"
BUBBLES_WITHIN_DEG = 35.0
AURORA_BEYOND_DEG = 50.0


def tasks_for(filter_name: str, latitude_deg: float) -> list[Task | None]:
    """What such a camera may be for. None is "keep, do not classify"; with several, ask."""
    if abs(latitude_deg) > AURORA_BEYOND_DEG:
        return [AURORA]
    if abs(latitude_deg) <= BUBBLES_WITHIN_DEG:
        return [BUBBLES if filter_name == BUBBLE_FILTER else None]
    return [BUBBLES, AURORA, None] if filter_name == BUBBLE_FILTER else [AURORA, None]
