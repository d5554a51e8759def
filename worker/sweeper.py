"""The loop that keeps work moving. It is not a task, since a lost queue would lose it too."""

import logging
import time
from typing import NoReturn

from django.db import Error as DatabaseError
from django.db import connection, transaction

from webapp.archive.models import Night
from webapp.jobs import ledger
from webapp.jobs.models import Job

log = logging.getLogger(__name__)

PAUSE_S = 0.3


def sweep() -> None:
    """Safe to run from any number of processes at once."""
    ledger.requeue_expired()
    ledger.republish_forgotten()
    for night_id in _ready_nights():
        _advance(night_id)


def sweep_forever() -> NoReturn:
    while True:
        try:
            sweep()
        except DatabaseError as error:
            log.warning("The sweeper cannot use the database: %s", error)
            connection.close()
        time.sleep(PAUSE_S)


def _ready_nights() -> list[int]:
    """Out of date, with no job of their own left and no upload still adding frames."""
    nights = Night.objects.unsettled().exclude(jobs__in=Job.objects.unfinished())
    return list(nights.exclude(uploads__jobs__in=Job.objects.open()).values_list("pk", flat=True))


@transaction.atomic
def _advance(night_id: int) -> None:
    # Looked at again under a lock: another sweeper may have queued the next step meanwhile.
    night = Night.objects.unsettled().select_for_update().filter(pk=night_id).first()
    if night and not night.jobs.unfinished().exists():
        kind = Job.Kind.SURVEY if night.surveyed_revision < night.revision else Job.Kind.SUMMARIZE
        ledger.enqueue(kind, f"night {night.pk} revision {night.revision}", night=night)
