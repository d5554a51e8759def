"""Middleware that adds the content security policy and answers requests during an outage."""

import logging
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from webapp.storage.outages import is_outage

log = logging.getLogger(__name__)


POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(
    respond: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        # Swagger UI styles its elements inline.
        extra = "; style-src 'self' 'unsafe-inline'" if request.path == "/api/docs" else ""
        response.headers.setdefault("Content-Security-Policy", POLICY + extra)
        return response

    return middleware


class OutagePage(MiddlewareMixin):
    """Answers 503 during an outage, to say that nothing was saved and a retry may work."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_outage(error):
            return None
        log.warning("%s %r was turned away: %s", request.method, request.path, error)
        text = "The server's disk is full or its database is away. Nothing was saved; try again.\n"
        return HttpResponse(text, "text/plain", 503, headers={"Retry-After": "10"})
