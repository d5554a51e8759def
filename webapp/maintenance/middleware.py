"""Answering a request that meets a missing or damaged file."""

import logging

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from webapp.maintenance import rebuilding
from webapp.storage import blobs

log = logging.getLogger(__name__)


class BrokenFilePage(MiddlewareMixin):
    """Has the file rebuilt if it can be, and otherwise says how to mend it."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, blobs.BrokenFileError):
            return None
        if rebuilding.rebuild(error.sha256):
            text = f"A stored file was {error.state}, and is being rebuilt. Try again in a minute."
        elif rebuilding.is_derived(error.sha256):
            state = f"{error.state}{rebuilding.CANNOT_BE_REBUILT}"
            text = f"A stored file is {state}. An admin can run `nightglow doctor` to list them."
        else:
            text = str(error)
        log.warning("%s %r: %s", request.method, request.path, text)
        return HttpResponse(f"{text}\n", "text/plain", 404, headers={"Cache-Control": "no-store"})
