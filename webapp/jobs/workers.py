"""Tracking which workers are alive, and choosing the queue for classifying."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now

from webapp.jobs.models import Job, Queue, Worker


def report(name: str, queues: str, device: str) -> None:
    details = {"queues": queues, "device": device, "seen_at": Now()}
    Worker.objects.update_or_create(name=name, defaults=details)


def alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - timedelta(seconds=settings.JOB_LEASE_S))


def inference_queue() -> Queue:
    return Queue.GPU if alive().filter(queues__contains=Queue.GPU).exists() else Queue.CPU


def rescue_stranded() -> None:
    """Move waiting GPU jobs to the CPU queue if no GPU worker is left."""
    waiting = Job.objects.filter(state=Job.State.PENDING, queue=Queue.GPU)
    if waiting.exists() and inference_queue() == Queue.CPU:
        waiting.update(queue=Queue.CPU, published_at=None)


def forget_departed() -> None:
    Worker.objects.filter(seen_at__lt=Now() - timedelta(hours=1)).delete()
