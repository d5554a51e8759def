from django.db import models

from classifier.tasks import TASKS


class ModelVersion(models.Model):
    """A trained model. Its file never changes, so a prediction can always be traced to it."""

    task = models.CharField(max_length=16, choices=[(name, name) for name in TASKS])
    recipe = models.CharField(max_length=40)
    sha256 = models.CharField(max_length=64, unique=True)
    manifest = models.JSONField()
    starter = models.BooleanField(default=False)
    active = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["task"], condition=models.Q(active=True), name="one_active_model_a_task"
            )
        ]

    def __str__(self) -> str:
        return f"{self.recipe}{' starter' if self.starter else ''} ({self.sha256[:8]})"
