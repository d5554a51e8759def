"""Asking for a night's movie, which a worker makes."""

from webapp.archive.models import Movie, Night
from webapp.jobs import ledger
from webapp.jobs.models import Job, JobQuerySet

# Visitors can start no more movies than this, so that they cannot hold up uploads.
MAX_JOBS_FOR_VISITORS = 2


def current(night: Night) -> Movie | None:
    return Movie.objects.filter(night=night, revision=night.summarized_revision).first()


def jobs_for(night: Night) -> JobQuerySet:
    return Job.objects.filter(key=f"{Job.Kind.MOVIE} {_subject(night)}")


def request(night: Night, signed_in: bool) -> bool:
    """Queue the night's movie if it is needed. Return False if a visitor must try again later."""
    if current(night):
        return True
    busy = Job.objects.open().filter(kind=Job.Kind.MOVIE).count() >= MAX_JOBS_FOR_VISITORS
    if busy and not signed_in:
        return jobs_for(night).open().exists()
    if signed_in:
        ledger.retry(jobs_for(night))
    # If this job has finished before, the movie that it made has been lost.
    jobs_for(night).filter(state=Job.State.DONE).delete()
    # The job is not linked to the night, or the night's statistics would wait for it.
    ledger.enqueue(Job.Kind.MOVIE, _subject(night), items=[night.pk, night.summarized_revision])
    return True


def _subject(night: Night) -> str:
    return f"night {night.pk} revision {night.summarized_revision}"
