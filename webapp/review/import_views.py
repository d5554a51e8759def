"""The pages of an import: upload, preview, apply and undo."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from classifier.training.label_tables import DataError
from webapp.accounts.access import signed_in
from webapp.archive.models import Frame
from webapp.review import importing, labelling, suspects, tables
from webapp.review.changes import REPLACE_ALL, fingerprint, usernames
from webapp.review.models import Edit

CHANGES_A_PAGE = 100


@require_POST
@login_required
def upload(request: HttpRequest) -> HttpResponse:
    try:
        table = tables.read_upload(signed_in(request), request.FILES.get("file"))
    except DataError as error:
        messages.warning(request, f"Nothing was imported. {error}.")
        return redirect("review")
    importing.store(table)
    return redirect(table)


@require_safe
@login_required
@never_cache
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(importing.recent(signed_in(request)), pk=pk)
    if table.changed is not None:
        return _already_imported(request)
    changes = importing.plan(table)
    page = Paginator(changes, CHANGES_A_PAGE).get_page(request.GET.get("page"))
    frames = Frame.objects.select_related("night__camera__station").in_bulk(
        [change.frame_id for change in page]
    )
    authors = usernames(page)
    plain = [change for change in changes if not change.conflict]
    added = sum(not change.old.name for change in plain)
    context = {
        "table": table,
        "page": page,
        "rows": [(c, frames[c.frame_id], authors.get(c.old.author_id)) for c in page],
        "added": added,
        "changed": len(plain) - added,
        "conflicts": len(changes) - len(plain),
        "unchanged": len(table.rows) - len(changes),
        "fingerprint": fingerprint(changes),
    }
    return render(request, "review/import.html", context)


@require_POST
@login_required
@transaction.atomic
def apply(request: HttpRequest, pk: int) -> HttpResponse:
    # The lock makes a second click wait, and then find the table imported.
    table = get_object_or_404(importing.recent(signed_in(request)).select_for_update(), pk=pk)
    if table.changed is not None:
        return _already_imported(request)
    replace = REPLACE_ALL if request.POST.get("conflicts") == "replace" else ""
    try:
        outcome = importing.apply(table, replace, request.POST.get("fingerprint", ""))
    except importing.StalePreviewError:
        text = "Nothing was imported, because labels changed after your preview. Here is a new one."
        messages.warning(request, text)
        return redirect(table)
    text = f"Changed the labels of {_frames(len(outcome.made))}."
    if outcome.kept:
        text += f" Left {_frames(len(outcome.kept))} in conflict unchanged."
    messages.success(request, text)
    return redirect("review")


@require_POST
@login_required
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(importing.recent(signed_in(request)), pk=pk)
    try:
        undone, left = labelling.undo(table.author, table.edit_id or 0)
    except Edit.DoesNotExist:
        messages.success(request, "There is nothing left to undo of that import.")
        return redirect("review")
    text = f"Undid the import on {_frames(undone)}."
    if left:
        text += f" Left {_frames(left)} that someone has changed since."
    messages.success(request, text)
    return redirect("review")


@require_POST
@login_required
def remove_suspect(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    table = suspects.removal_table(user, get_object_or_404(suspects.editable_by(user), pk=pk))
    importing.store(table)
    return redirect(table)


@require_POST
@login_required
def keep_suspect(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    suspects.keep(user, get_object_or_404(suspects.editable_by(user), pk=pk))
    return redirect("review")


def _already_imported(request: HttpRequest) -> HttpResponse:
    messages.success(request, "That table has already been imported, so it was not imported again.")
    return redirect("review")


def _frames(count: int) -> str:
    return f"{count:,} frame{pluralize(count)}"
