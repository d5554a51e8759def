from typing import Annotated, Literal

from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponseBase
from ninja import Query, Router
from ninja.errors import HttpError

from classifier.nights.climatology import Cell
from classifier.training.label_tables import DataError
from webapp.api.access import ANYONE, documented, valid
from webapp.archive import exports
from webapp.archive.models import Night
from webapp.archive.views.finding import night_or_404
from webapp.climatology.selection import ClimatologyFilter, Selection
from webapp.downloads import table_download
from webapp.guards import costly
from webapp.review.tables import labels_table
from webapp.tables import Table

router = Router(auth=ANYONE)
ClimatologyQuery = documented(ClimatologyFilter)
Extension = Literal["csv", "nc"]

VISITOR_FRAMES = 50_000


def build_table(
    name: str, form: ClimatologyFilter, visible: QuerySet[Night]
) -> tuple[Table, dict[str, str]]:
    """With what a netCDF file should say of it."""
    nights, reviewed_only = form.narrow(visible), form.cleaned_data["reviewed_only"]
    if reviewed_only and name in ("nights", "events"):
        raise DataError(
            f"Only a climatology and frames can be limited to reviewed frames, not {name}."
        )
    if name == "climatology":
        selection = Selection.of(form, visible)
        table, nights = selection.table(), selection.nights
    elif name == "frames":
        table = exports.frames_table(nights, visible, reviewed_only)
    else:
        table = labels_table(nights) if name == "labels" else exports.TABLES[name](nights, visible)
    return table, {"acknowledgement": exports.acknowledgement(nights)}


@router.get("/climatology", response=list[Cell])
def cells(request: HttpRequest, query: Annotated[ClimatologyQuery, Query()]) -> list[Cell]:  # type: ignore[valid-type]
    form = valid(ClimatologyFilter(request.GET))
    return Selection.of(form, Night.objects.visible_to(request.user)).cells


@router.get("/exports/{table}.{extension}")
@costly
def export(
    request: HttpRequest,
    table: Literal["frames", "events", "nights", "climatology"],
    extension: Extension,
    query: Annotated[ClimatologyQuery, Query()],  # type: ignore[valid-type]
) -> HttpResponseBase:
    form, visible = valid(ClimatologyFilter(request.GET)), Night.objects.visible_to(request.user)
    if table == "frames" and not request.user.is_authenticated:
        frames = form.narrow(visible).aggregate(frames=Sum("summary__frames"))["frames"] or 0
        if frames > VISITOR_FRAMES:
            advice = f"Choose fewer nights, with up to {VISITOR_FRAMES:,}, or sign in."
            raise HttpError(400, f"That is {frames:,} frames. {advice}")
    rows, about = build_table(table, form, visible)
    return table_download(rows, f"{table}.{extension}", about)


@router.get("/nights/{int:pk}/exports/{table}.{extension}")
@costly
def export_night(
    request: HttpRequest,
    pk: int,
    table: Literal["frames", "events", "nights"],
    extension: Extension,
) -> HttpResponseBase:
    night, visible = night_or_404(request, pk), Night.objects.visible_to(request.user)
    one, name = (
        visible.filter(pk=pk),
        f"{night.camera.station.code}-{night.date}-{table}.{extension}",
    )
    about = {"acknowledgement": exports.acknowledgement(one)}
    return table_download(exports.TABLES[table](one, visible), name, about)
