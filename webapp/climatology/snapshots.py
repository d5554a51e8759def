"""Asking for a snapshot, which a worker freezes."""

from collections.abc import Mapping

from django.db import transaction

from webapp.accounts.models import User
from webapp.archive.models import Night
from webapp.climatology.models import Snapshot
from webapp.climatology.selection import ClimatologyFilter, Selection
from webapp.jobs import ledger
from webapp.jobs.models import Job, JobQuerySet


class SnapshotError(ValueError):
    pass


@transaction.atomic
def request(owner: User, title: str, query: Mapping[str, str]) -> Snapshot:
    form = ClimatologyFilter(query)
    selection = Selection.of(form, Night.objects.visible_to(owner))
    if not 0 < len(title.strip()) <= 200 or not title.isprintable():
        raise SnapshotError("Give it a title, of up to 200 characters.")
    if not selection.nights.exists():
        raise SnapshotError("No nights match, so there is nothing to freeze.")
    asked = {name: query[name] for name in form.fields if query.get(name)}
    snapshot = Snapshot.objects.create(
        owner=owner, title=title.strip(), query=asked | {"task": selection.task.name}
    )
    ledger.enqueue(Job.Kind.FREEZE, snapshot.holder, items=[snapshot.pk])
    return snapshot


def jobs_for(snapshot: Snapshot) -> JobQuerySet:
    return Job.objects.filter(key=f"{Job.Kind.FREEZE} {snapshot.holder}")
