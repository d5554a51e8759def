from typing import Self

from django.db import models

ATTEMPTS = 3


class Queue(models.TextChoices):
    CPU = "cpu"
    GPU = "gpu"  # classifying, while a worker is listening here
    TRAIN = "train"


class JobQuerySet(models.QuerySet["Job"]):
    def open(self) -> Self:
        return self.filter(state__in=[Job.State.PENDING, Job.State.RUNNING])

    def unfinished(self) -> Self:
        return self.filter(state__in=[Job.State.PENDING, Job.State.RUNNING, Job.State.FAILED])


class Job(models.Model):
    class Kind(models.TextChoices):
        READ = "read"
        REREAD = "reread"
        SURVEY = "survey"
        CLASSIFY = "classify"
        SUMMARIZE = "summarize"
        MOVIE = "movie"
        FREEZE = "freeze"
        TRAIN = "train"
        COMPARE = "compare"

    class State(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    key = models.CharField(max_length=100, unique=True)  # names what it computes
    kind = models.CharField(max_length=16, choices=Kind)
    queue = models.CharField(max_length=8, choices=Queue, default=Queue.CPU)
    upload = models.ForeignKey("uploads.Upload", models.CASCADE, null=True, related_name="jobs")
    night = models.ForeignKey("archive.Night", models.CASCADE, null=True, related_name="jobs")
    model = models.ForeignKey("training.ModelVersion", models.PROTECT, null=True)
    items = models.JSONField(default=list)  # ids of the files, frames or other rows it is for

    state = models.CharField(max_length=10, choices=State, default=State.PENDING, db_index=True)
    # Never reset: it is how a worker that woke too late learns that the job is no longer its own.
    attempts = models.PositiveIntegerField(default=0)
    attempt_limit = models.PositiveIntegerField(default=ATTEMPTS)
    published_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return f"job {self.pk} ({self.key})"


class Worker(models.Model):
    """A worker process, for as long as it keeps saying so."""

    name = models.CharField(max_length=300, unique=True)
    queues = models.CharField(max_length=40)
    device = models.CharField(max_length=100)
    seen_at = models.DateTimeField()
