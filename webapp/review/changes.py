"""What a labelling or an import would change, and which of that needs a person's consent."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

from webapp.accounts.models import User
from webapp.archive.models import Label
from webapp.review.models import Removal

REPLACE_ALL = "all"


class LabelState(NamedTuple):
    """The last thing that a person did to a frame's label. An empty name is a removal."""

    name: str
    author_id: int | None
    made_at: str  # ISO, in UTC
    by_undo: bool = False


NEVER_LABELLED = LabelState("", None, "")


class Change(NamedTuple):
    frame_id: int
    name: str
    old: LabelState
    conflict: bool  # it overrules something that its maker may not have seen

    @property
    def old_time(self) -> datetime:
        return datetime.fromisoformat(self.old.made_at)


@dataclass(frozen=True)
class Outcome:
    made: list[Change]
    kept: list[Change]  # conflicts, whose frames stay as they are
    edit_id: int | None = None  # None until it is saved

    @classmethod
    def of(cls, changes: list[Change], replace: str) -> Self:
        """Conflicts are kept, unless `replace` is REPLACE_ALL or their fingerprint."""
        conflicts = [change for change in changes if change.conflict]
        if replace in (REPLACE_ALL, fingerprint(conflicts)):
            return cls(changes, [])
        return cls([change for change in changes if not change.conflict], conflicts)


def label_states(frame_ids: Iterable[int]) -> dict[int, LabelState]:
    ids = list(frame_ids)
    states = dict.fromkeys(ids, NEVER_LABELLED)
    for pk, gone in Removal.objects.in_bulk(ids).items():
        states[pk] = LabelState("", gone.author_id, gone.made_at.isoformat(), gone.by_undo)
    for pk, label in Label.objects.in_bulk(ids, field_name="frame_id").items():
        states[pk] = LabelState(label.name, label.author_id, label.made_at.isoformat())
    return states


def fingerprint(changes: Iterable[Change]) -> str:
    """It differs once anyone has touched one of these frames, which shows a preview to be stale."""
    return hashlib.sha256(repr(sorted(changes)).encode()).hexdigest()


def usernames(changes: Iterable[Change]) -> dict[int | None, str]:
    """The authors of the labels that these would replace, by id."""
    ids = {change.old.author_id for change in changes if change.old.author_id}
    return dict(User.objects.filter(pk__in=ids).values_list("pk", "username"))
