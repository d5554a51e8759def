from dataclasses import asdict

from django.db import transaction

from classifier.starters import starter_path
from classifier.tasks import TASKS
from classifier.training import model_file
from webapp import blobs
from webapp.training.models import ModelVersion


def register(data: bytes, starter: bool = False) -> ModelVersion:
    """Raises ModelFileError for a damaged or foreign file."""
    manifest, _ = model_file.unpack(data)
    details = {"task": manifest.task, "recipe": manifest.recipe, "manifest": asdict(manifest)}
    version, _ = ModelVersion.objects.get_or_create(
        sha256=blobs.store_bytes(data), defaults={**details, "starter": starter}
    )
    return version


@transaction.atomic
def activate(version: ModelVersion) -> None:
    """New nights will use it. A night keeps the model that it began with."""
    ModelVersion.objects.filter(task=version.task, active=True).update(active=False)
    ModelVersion.objects.filter(pk=version.pk).update(active=True)


def register_starters() -> None:
    """An upgrade adds its starters, and never changes the model behind an archive's numbers."""
    for task in TASKS:
        version = register(starter_path(task).read_bytes(), starter=True)
        if not ModelVersion.objects.filter(task=task, active=True).exists():
            activate(version)
