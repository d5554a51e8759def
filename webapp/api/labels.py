from typing import Annotated

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Query, Router, Schema, UploadedFile

from classifier.tasks import TASKS
from webapp.accounts.access import signed_in
from webapp.api.access import documented, valid
from webapp.archive.forms import NightFilter
from webapp.archive.models import Frame, Night
from webapp.downloads import table_download
from webapp.review import labelling
from webapp.review.models import Edit
from webapp.review.tables import labels_table
from webapp.review.views import import_upload

router = Router()
NightQuery = documented(NightFilter)


class Labelling(Schema):
    frames: Annotated[
        list[Annotated[int, Field(ge=1, lt=2**63)]], Field(min_length=1, max_length=100_000)
    ]
    label: str = Field(description="A class, or `unsure`. Empty takes the labels away.")


class Done(Schema):
    edit: int


class Imported(Schema):
    changed: int


@router.post("/labels", response=Done)
def give_labels(request: HttpRequest, body: Labelling) -> dict[str, int]:
    """Their nights' statistics are up to date when it answers."""
    user = signed_in(request)
    frames = labelling.editable_frames(user).filter(pk__in=body.frames)
    name = ""
    for task in frames.values_list("night__camera__task_name", flat=True).distinct():
        name = body.label and labelling.label_name(body.label, TASKS[task], "label")
    try:
        return {"edit": labelling.give(user, dict.fromkeys(body.frames, name)).pk}
    except Frame.DoesNotExist:
        raise Http404 from None


@router.post("/labels/{int:edit}/undo", response={204: None})
def undo(request: HttpRequest, edit: int) -> HttpResponse:
    labelling.undo(get_object_or_404(Edit, pk=edit, author=request.user))
    return HttpResponse(status=204)


@router.get("/labels.csv")
def export_labels(request: HttpRequest, query: Annotated[NightQuery, Query()]) -> HttpResponseBase:  # type: ignore[valid-type]
    """Of your own stations."""
    nights = valid(NightFilter(request.GET)).narrow(Night.objects.editable_by(request.user))
    return table_download(labels_table(nights), "labels.csv", {})


@router.post("/labels.csv", response=Imported)
def import_labels(request: HttpRequest, file: File[UploadedFile]) -> dict[str, int]:
    """Columns `file` and `label`; `frame` for a file of several. All rows are taken, or none."""
    return {"changed": import_upload(signed_in(request), file)}
