"""Asking for a night's movie, which a worker makes."""

from webapp.archive.models import Movie, Night
from webapp.jobs import ledger
from webapp.jobs.models import Job, JobQuerySet

# However many visitors ask, uploads wait behind no more than these.
OPEN_FOR_VISITORS = 2


def current(night: Night) -> Movie | None:
    return Movie.objects.filter(night=night, revision=night.summarized_revision).first()


def jobs_for(night: Night) -> JobQuerySet:
    return Job.objects.filter(key=f"{Job.Kind.MOVIE} {_subject(night)}")


def request(night: Night, signed_in: bool) -> bool:
    """False if it is refused for now."""
    if current(night):
        return True
    busy = Job.objects.open().filter(kind=Job.Kind.MOVIE).count() >= OPEN_FOR_VISITORS
    if busy and not signed_in:
        return jobs_for(night).open().exists()
    if signed_in:
        ledger.retry(jobs_for(night))
    jobs_for(night).filter(state=Job.State.DONE).delete()  # the movie that it made was lost
    # Not one of the night's own jobs, which its statistics would wait for.
    ledger.enqueue(Job.Kind.MOVIE, _subject(night), items=[night.pk, night.summarized_revision])
    return True


def _subject(night: Night) -> str:
    return f"night {night.pk} revision {night.summarized_revision}"
