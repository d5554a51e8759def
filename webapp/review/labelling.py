"""Giving labels, and taking them back. A night's statistics change in the same transaction."""

import dataclasses
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from classifier.tasks import OR, Task
from classifier.training.label_tables import UNSURE, parse_label
from webapp.accounts.models import User
from webapp.archive import counting
from webapp.archive.models import Frame, Label, Night
from webapp.review.changes import NEVER_LABELLED, Change, LabelState, Outcome, label_states
from webapp.review.models import Edit, Removal
from webapp.training import suspect_labels
from webapp.uploads.parking import suits

UNDO_WITHIN = timedelta(days=7)
IDS_AT_ONCE = 10_000


def label_name(text: str, task: Task, place: str) -> str:
    """Return a label in the form in which it is stored. Raise DataError if it is not valid."""
    return OR.join(sorted(parse_label(text, task, place))) or UNSURE


def editable_frames(user: User) -> QuerySet[Frame]:
    return Frame.objects.filter(night__in=Night.objects.editable_by(user)).exclude(sky="")


@transaction.atomic
def give(
    user: User, names: Mapping[int, str], replace: str = "", *, preview: bool = False
) -> Outcome:
    """Label frames by id; an empty name takes a label away. Raises Frame.DoesNotExist.

    Where a colleague gave another label, that is a conflict, and `replace` decides it. A label
    that agrees keeps its author and time, and is no longer suspected of being a prediction.
    """
    frames = lock_frames(user, names)
    if len(frames) < len(names):
        raise Frame.DoesNotExist
    states = label_states(frames)
    changes = [
        Change(pk, names[pk], old, conflict=bool(old.name) and old.author_id != user.pk)
        for pk, old in states.items()
        if names[pk] != old.name
    ]
    agreed = [pk for pk, old in states.items() if old.name and names[pk] == old.name]
    outcome = Outcome.of(changes, replace)
    if not preview:
        outcome = save(user, frames, outcome)
        for start in range(0, len(agreed), IDS_AT_ONCE):
            suspect_labels.clear(
                Label.objects.filter(frame__in=agreed[start : start + IDS_AT_ONCE])
            )
    return dataclasses.replace(outcome, agreed=len(agreed))


def save(user: User, frames: Mapping[int, Frame], outcome: Outcome) -> Outcome:
    """Make the changes as one edit. Call this in the transaction that locked the frames."""
    now, made = timezone.now(), outcome.made
    _write(frames, {c.frame_id: LabelState(c.name, user.pk, now.isoformat()) for c in made})
    Edit.objects.filter(author=user, made_at__lt=now - UNDO_WITHIN).delete()
    edit = Edit.objects.create(
        author=user,
        made_at=now,
        frame_ids=[change.frame_id for change in made],
        replaced=[(c.frame_id, *c.old) for c in made if c.old != NEVER_LABELLED],
    )
    return Outcome(made, outcome.kept, edit.pk)


@transaction.atomic
def undo(user: User, edit_id: int) -> tuple[int, int]:
    """Put back what an edit replaced, with its author and time. Raises Edit.DoesNotExist.

    Return how many frames were put back, and how many were left because they have changed since.
    """
    now = timezone.now()
    edit = Edit.objects.get(pk=edit_id, author=user, made_at__gte=now - UNDO_WITHIN)
    frames = lock_frames(user, edit.frame_ids)
    edit.refresh_from_db()  # Another undo, or a second click, may have held the lock first.
    unlabelled = LabelState("", user.pk, now.isoformat(), by_undo=True)
    earlier = dict.fromkeys(frames, unlabelled)
    earlier |= {pk: LabelState(*state) for pk, *state in edit.replaced if pk in frames}
    accounts = set(User.objects.values_list("pk", flat=True))
    nights = Night.objects.select_related("camera").in_bulk({f.night_id for f in frames.values()})
    restored, overtaken = {}, {}
    for pk, present in label_states(frames).items():
        state = earlier[pk]
        if not _made_by(edit, present):
            overtaken[pk] = state
        elif not suits(state.name, nights[frames[pk].night_id].camera):
            continue  # The camera has been given another task since.
        elif state.author_id in accounts:
            restored[pk] = state
        # A removal can be restored without its author's account, but a label cannot.
        elif not state.name:
            restored[pk] = state._replace(author_id=None)
    _write(frames, restored)
    if overtaken:
        _withdraw(edit, overtaken)
    edit.delete()
    return len(restored), len(edit.frame_ids) - len(restored)


def _made_by(edit: Edit, state: LabelState) -> bool:
    return (state.author_id, state.made_at) == (edit.author_id, edit.made_at.isoformat())


def _withdraw(edit: Edit, earlier: Mapping[int, LabelState]) -> None:
    """Erase an undone edit from the history of later edits.

    Otherwise, undoing one of those would bring its labels back.
    """

    def is_withdrawn(pk: int, state: list[Any]) -> bool:
        return pk in earlier and _made_by(edit, LabelState(*state))

    for later in Edit.objects.filter(made_at__gt=edit.made_at).order_by("pk"):
        if any(is_withdrawn(pk, state) for pk, *state in later.replaced):
            later.refresh_from_db(from_queryset=Edit.objects.select_for_update())
            later.replaced = [
                (pk, *(earlier[pk] if is_withdrawn(pk, state) else state))
                for pk, *state in later.replaced
            ]
            later.save()


def lock_frames(user: User, ids: Iterable[int]) -> dict[int, Frame]:
    """Return those of these frames that the user may label, and lock their nights.

    Colleagues wait until the transaction ends.
    """
    frames = editable_frames(user).only("night", "source", "index").in_bulk(list(ids))
    nights = Night.objects.filter(pk__in={frame.night_id for frame in frames.values()})
    list(nights.select_for_update(no_key=True).order_by("pk").values("pk"))
    return frames


def _write(frames: Mapping[int, Frame], states: Mapping[int, LabelState]) -> None:
    ids = list(states)
    for start in range(0, len(ids), IDS_AT_ONCE):
        for model in (Label, Removal):
            model.objects.filter(frame__in=ids[start : start + IDS_AT_ONCE]).delete()
    labels, removals = [], []
    for pk, state in states.items():
        made_at = datetime.fromisoformat(state.made_at)
        both = {"frame_id": pk, "author_id": state.author_id, "made_at": made_at}
        if state.name:
            pixels = {"source_id": frames[pk].source_id, "index": frames[pk].index}
            labels.append(Label(name=state.name, **pixels, **both))
        else:
            removals.append(Removal(by_undo=state.by_undo, **both))
    Label.objects.bulk_create(labels)
    Removal.objects.bulk_create(removals)
    for night_id in sorted({frames[pk].night_id for pk in states}):
        counting.recount(night_id)
