"""Giving labels, and taking them back. A night's statistics change in the same transaction."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from classifier.tasks import OR, Task
from classifier.training.label_tables import UNSURE, parse_label
from webapp.accounts.models import User
from webapp.archive import counting
from webapp.archive.models import Frame, Label, Night
from webapp.review.models import Edit

UNDO_WITHIN = timedelta(days=7)
IDS_AT_ONCE = 10_000


def label_name(text: str, task: Task, place: str) -> str:
    """As it is stored. Raises DataError."""
    return OR.join(sorted(parse_label(text, task, place))) or UNSURE


def editable_frames(user: User) -> QuerySet[Frame]:
    return Frame.objects.filter(night__in=Night.objects.editable_by(user)).exclude(sky="")


@transaction.atomic
def give(user: User, names: Mapping[int, str]) -> Edit:
    """By frame id; an empty name takes a label away. Raises Frame.DoesNotExist."""
    frames = _locked(user, names)
    if len(frames) < len(names):
        raise Frame.DoesNotExist
    now, old = timezone.now(), _labels_of(frames)
    _replace(frames, old, [(pk, name, user.pk, now) for pk, name in names.items() if name])
    Edit.objects.filter(author=user, made_at__lt=now - UNDO_WITHIN).delete()
    replaced = [(o.frame_id, o.name, o.author_id, o.made_at.isoformat()) for o in old.values()]
    return Edit.objects.create(author=user, made_at=now, frame_ids=list(names), replaced=replaced)


@transaction.atomic
def undo(edit: Edit) -> None:
    """Frames that anyone has labelled since are left alone."""
    frames = _locked(edit.author, edit.frame_ids)
    current = _labels_of(frames)
    for pk in [pk for pk, label in current.items() if label.made_at != edit.made_at]:
        del frames[pk], current[pk]
    earlier = [
        (pk, name, author_id, datetime.fromisoformat(made_at))
        for pk, name, author_id, made_at in edit.replaced
        if pk in frames
    ]
    _replace(frames, current, earlier)
    edit.delete()


def _locked(user: User, ids: Iterable[int]) -> dict[int, Frame]:
    frames = editable_frames(user).only("night", "source", "index").in_bulk(list(ids))
    nights = Night.objects.filter(pk__in={frame.night_id for frame in frames.values()})
    list(nights.select_for_update(no_key=True).order_by("pk").values("pk"))
    return frames


def _labels_of(frames: Iterable[int]) -> dict[int, Label]:
    return Label.objects.in_bulk(list(frames), field_name="frame_id")


def _replace(
    frames: Mapping[int, Frame], old: Mapping[int, Label], new: list[tuple[int, str, int, datetime]]
) -> None:
    old_ids = [label.pk for label in old.values()]
    for start in range(0, len(old_ids), IDS_AT_ONCE):
        Label.objects.filter(pk__in=old_ids[start : start + IDS_AT_ONCE]).delete()
    Label.objects.bulk_create(
        Label(
            frame_id=pk,
            source_id=frames[pk].source_id,
            index=frames[pk].index,
            name=name,
            author_id=author_id,
            made_at=made_at,
        )
        for pk, name, author_id, made_at in new
    )
    for night_id in sorted({frame.night_id for frame in frames.values()}):
        counting.recount(night_id)
