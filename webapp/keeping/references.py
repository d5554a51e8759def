"""Every place where the database names a stored file."""

from collections.abc import Collection, Iterable, Iterator

from django.db import models

from webapp.archive.models import Highlight, Movie, NightSummary, ParkedPin, Reel, SourceFile
from webapp.keeping.models import Hold
from webapp.training.models import ModelVersion

COLUMNS: dict[type[models.Model], tuple[str, ...]] = {
    SourceFile: ("sha256",),
    Reel: ("cuts", "previews"),
    NightSummary: ("cover", "vertical_keogram", "horizontal_keogram"),
    Highlight: ("picture",),
    ParkedPin: ("picture",),
    Movie: ("sha256",),
    ModelVersion: ("sha256",),
    Hold: ("sha256",),
}


def hold(holder: str, hashes: Iterable[str]) -> None:
    holds = (Hold(holder=holder, sha256=sha256) for sha256 in set(hashes))
    Hold.objects.bulk_create(holds, ignore_conflicts=True, batch_size=5000)


def hashes_in(rows: models.QuerySet[models.Model]) -> list[str]:
    return [sha256 for row in rows.values_list(*COLUMNS[rows.model]) for sha256 in row]


def all_in_use() -> Iterator[tuple[str, str]]:
    """Each hash, with what uses it."""
    for model, columns in COLUMNS.items():
        label = {SourceFile: "name", Hold: "holder"}.get(model, "pk")
        for owner, *hashes in model._default_manager.values_list(label, *columns).iterator():
            user = f"{model._meta.verbose_name} {owner}" if label == "pk" else owner
            yield from ((sha256, user) for sha256 in hashes if sha256)


def in_use(hashes: Collection[str]) -> set[str]:
    unused = set(hashes)
    for model, columns in COLUMNS.items():
        for column in columns:
            rows = model._default_manager.filter(**{f"{column}__in": unused})
            unused = unused - set(rows.values_list(column, flat=True))
    return set(hashes) - unused
