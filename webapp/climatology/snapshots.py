"""Asking for a snapshot, which a worker freezes, and publishing it."""

from collections.abc import Mapping

from django.db import transaction

from webapp.accounts.models import User
from webapp.archive.forms import NightFilter
from webapp.archive.models import Night, Station
from webapp.archive.models.nights import NightQuerySet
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
    check_ready(form, selection, Night.objects.visible_to(owner))
    asked = {name: query[name] for name in form.fields if query.get(name)}
    snapshot = Snapshot.objects.create(
        owner=owner, title=title.strip(), query=asked | {"task": selection.task.name}
    )
    ledger.enqueue(Job.Kind.FREEZE, snapshot.holder, items=[snapshot.pk])
    return snapshot


def check_ready(form: ClimatologyFilter, selection: Selection, visible: NightQuerySet) -> None:
    changing = (visible.unsettled() | visible.filter(awaits_model=True)).filter(
        camera__task_name=selection.task.name, camera__station__simulated=selection.simulated
    )
    if night := NightFilter.narrow(form, changing).first():
        raise SnapshotError(
            f"{night} is still being processed. Wait for it, or choose other dates."
        )
    if not selection.nights.exists():
        raise SnapshotError("No nights match, so there is nothing to freeze.")


def private_nights(snapshot: Snapshot) -> dict[int, int]:
    """Each one's station. They may have been made private, or deleted, since it was frozen."""
    stations = dict(snapshot.nights)
    public = set(Night.objects.public().filter(pk__in=stations).values_list("pk", flat=True))
    return {pk: station_id for pk, station_id in stations.items() if pk not in public}


def publish(snapshot: Snapshot, user: User) -> None:
    """Its address may then be in print, so only an admin can take it back."""
    if snapshot.published:
        return
    if snapshot.withdrawn and not user.is_superuser:
        raise SnapshotError("An admin has withdrawn it.")
    private, own = private_nights(snapshot), Station.objects.editable_by(user)
    if not set(private.values()) <= set(own.values_list("pk", flat=True)):
        raise SnapshotError("Some of its nights are now private, and are not yours to publish.")
    nights = Night.objects.filter(pk__in=private)
    embargoes = [snapshot.embargo_until, *nights.values_list("embargo_until", flat=True)]
    snapshot.embargo_until = max(filter(None, embargoes), default=None)
    snapshot.published, snapshot.withdrawn = True, False
    snapshot.save()


def jobs_for(snapshot: Snapshot) -> JobQuerySet:
    return Job.objects.filter(key=f"{Job.Kind.FREEZE} {snapshot.holder}")
