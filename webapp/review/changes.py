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
    made_at: str  # The time is in ISO format, in UTC.
    by_undo: bool = False


NEVER_LABELLED = LabelState("", None, "")


class Change(NamedTuple):
    frame_id: int
    name: str
    old: LabelState
    conflict: bool  # The change would overrule something that its author may not have seen.

    @property
    def old_time(self) -> datetime:
        return datetime.fromisoformat(self.old.made_at)


@dataclass(frozen=True)
class Outcome:
    made: list[Change]
    kept: list[Change]  # These are conflicts, whose frames stay as they are.
    edit_id: int | None = None  # This is None until the changes are saved.
    agreed: int = 0  # This counts the frames that already had their label.

    @classmethod
    def of(cls, changes: list[Change], replace: str) -> Self:
        """Decide which changes to make.

        Conflicts are left out, unless `replace` is REPLACE_ALL or the conflicts' fingerprint.
        """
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
    """Hash these changes.

    The hash differs once anyone has relabelled one of their frames, which shows that a preview is
    out of date.
    """
    return hashlib.sha256(repr(sorted(changes)).encode()).hexdigest()


def usernames(changes: Iterable[Change]) -> dict[int | None, str]:
    """Return the names, by id, of the authors of the labels that these changes would replace."""
    ids = {change.old.author_id for change in changes if change.old.author_id}
    return dict(User.objects.filter(pk__in=ids).values_list("pk", "username"))
