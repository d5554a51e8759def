"""Merging and splitting the groups of files that an upload asks about. Each group is a question."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from classifier.pipeline.contents import Clues
from classifier.pipeline.grouping import joined_groups, rival_parts
from classifier.readers.names import folder_kind
from webapp.storage.database import update_rows
from webapp.uploads.cameras import question_key
from webapp.uploads.models import Upload, UploadedFile

# These begin the key of a group that was merged or split. Only a person changes it again.
MERGED, SPLIT = "merged-", "split-"
MAX_PARTS = 12
GONE = "These files have been answered for or regrouped in the meantime, so nothing was changed."


class RegroupingError(ValueError):
    """The groups cannot be changed as asked. The message is shown to the user."""


class Member(NamedTuple):
    pk: int
    question: str
    name: str
    clues: Clues


def _by_folder(members: list[Member]) -> list[str]:
    """Prefer the folders' words to their dates, and else take the first level that differs."""
    if len(set(kinds := [folder_kind(member.name) for member in members])) > 1:
        return kinds
    folders = [member.name.split("/")[:-1] for member in members]
    for depth in range(1, max(map(len, folders)) + 1):
        if len(set(tops := ["/".join(parts[:depth]) for parts in folders])) > 1:
            return tops
    return kinds


# Each way to split a group gives the part that each of its files would go to.
SPLITS: dict[str, Callable[[list[Member]], list[str]]] = {
    "folder": _by_folder,
    "name": lambda members: [member.clues.origin.instrument for member in members],
    "size": lambda members: [f"{m.clues.width_px} {m.clues.height_px}" for m in members],
}


def regroup(upload: Upload) -> None:
    """Split and join groups where their times call for it, once all is read. Lock the upload."""
    if upload.feed or upload.files.filter(state=UploadedFile.State.WAITING).exists():
        return
    files = _regroupable(upload).exclude(question__regex=f"^({MERGED}|{SPLIT})")
    members = _members(files)
    parts = list(zip(members, rival_parts([member[1:] for member in members]), strict=True))
    _move((SPLIT + question_key((m.question, part)), m.pk) for m, part in parts if part)
    members = [member for member, part in parts if not part]
    if len({member.question for member in members}) > 1:
        leaders = joined_groups((m.question, m.name, m.clues) for m in members)
        _move((leaders[m.question], m.pk) for m in members if leaders[m.question] != m.question)


def members_of(upload: Upload, question: str) -> list[Member]:
    """Return a group's files, or none if the group cannot be merged or split."""
    return _members(_regroupable(upload).filter(question=question))


def splits_of(members: list[Member]) -> dict[str, int]:
    """Return each way in which these files can be split, with its number of parts."""
    counts = {way: len(set(parts(members))) for way, parts in SPLITS.items() if members}
    return {way: count for way, count in counts.items() if 1 < count <= MAX_PARTS}


def mergeable(upload: Upload, questions: Iterable[str]) -> dict[str, list[str]]:
    """Return, for each of these groups, the others of them that one answer could cover too."""
    alike: dict[str, list[str]] = defaultdict(list)
    for question in questions:
        if file := _regroupable(upload).filter(question=question).first():
            clues = Clues.from_json(file.clues)
            needs_own_start = clues.is_stack and clues.needs_start  # as a movie does
            alike[question if needs_own_start else repr(clues.merge_key())].append(question)
    return {one: [other for other in own if other != one] for own in alike.values() for one in own}


@transaction.atomic
def merge(upload: Upload, questions: Iterable[str]) -> None:
    Upload.objects.select_for_update(no_key=True).get(pk=upload.pk)
    questions = sorted(set(questions))
    _check_open(upload, questions)
    if len(questions) < 2:
        raise RegroupingError("Choose the files to merge with.")
    if len(mergeable(upload, questions)[questions[0]]) < len(questions) - 1:
        raise RegroupingError(
            "These files differ in their station, their filter or what they say of their times. "
            "If they are one camera's, answer for each with the same station and camera name."
        )
    # A new key, so that a page opened earlier cannot answer for more files than it showed.
    files = _regroupable(upload).filter(question__in=questions)
    files.update(question=MERGED + question_key(questions))


def merge_all(upload: Upload) -> None:
    """Merge all groups that one answer can cover. A series without times keeps its own start."""
    files = _regroupable(upload).filter(clues__needs_start=False)
    partners = mergeable(upload, files.values_list("question", flat=True).distinct())
    for questions in {frozenset([one, *others]) for one, others in partners.items() if others}:
        merge(upload, questions)


@transaction.atomic
def split(upload: Upload, question: str, way: str) -> None:
    Upload.objects.select_for_update(no_key=True).get(pk=upload.pk)
    _check_open(upload, [question])
    members = members_of(upload, question)
    if way not in splits_of(members):
        raise RegroupingError("These files cannot be split in that way.")
    parts = zip(members, SPLITS[way](members), strict=True)
    _move((SPLIT + question_key((question, way, part)), member.pk) for member, part in parts)


def _check_open(upload: Upload, questions: list[str]) -> None:
    if upload.feed:
        raise RegroupingError("A live camera's files cannot be merged or split.")
    if not set(questions) <= set(
        _regroupable(upload).values_list("question", flat=True).distinct()
    ):
        raise RegroupingError(GONE)


def _regroupable(upload: Upload) -> QuerySet[UploadedFile]:
    """A feed's groups stay as they are, since its later files must find the same answers."""
    files = upload.files.filter(state__in=UploadedFile.ASKING, camera=None)
    return files.none() if upload.feed else files


def _members(files: QuerySet[UploadedFile]) -> list[Member]:
    rows = files.order_by("name").values_list("pk", "question", "name", "clues")
    return [Member(pk, key, name, Clues.from_json(clues)) for pk, key, name, clues in rows]


def _move(rows: Iterable[tuple[str, int]]) -> None:
    update_rows(UploadedFile, ["question"], rows)
