"""The list of all tasks. A new task is added to `TASKS`."""

from classifier.aurora.task import AURORA
from classifier.bubbles.task import BUBBLES
from classifier.tasks import Task

TASKS = {task.name: task for task in (BUBBLES, AURORA)}
DEFAULT_TASK = next(iter(TASKS.values()))
CLASSES = list(dict.fromkeys(name for task in TASKS.values() for name in task.classes))


def tasks_for(filter_name: str, latitude_deg: float) -> list[Task | None]:
    """Return the tasks that a camera with this filter and latitude may have.

    None stands for keeping its frames without classifying them. If the list has more than one
    entry, a person has to choose.
    """
    suitable = [task for task in TASKS.values() if task.cameras.include(filter_name, latitude_deg)]
    if len(suitable) == 1 and latitude_deg in suitable[0].cameras.usual:
        return [suitable[0]]
    return [*suitable, None]
