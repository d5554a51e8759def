"""What stands between the site and a careless or greedy visitor."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from webapp.outages import is_outage

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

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
    """Tells a client that trying again may help, and that nothing was taken."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_outage(error):
            return None
        log.warning("%s %r was turned away: %s", request.method, request.path, error)
        text = "The server's disk is full or its database is away. Nothing was saved; try again.\n"
        return HttpResponse(text, "text/plain", 503, headers={"Retry-After": "10"})


class Ration:
    """Seconds of work for visitors who are not signed in, in one web process.

    Each address has a stock that refills slowly, and only a few are served at once.
    """

    STOCK_S = 30.0
    REFILL_SHARE = 0.2
    AT_ONCE = 3
    PATIENCE_S = 2.0
    ADDRESSES = 10_000

    def __init__(self) -> None:
        self.places = threading.BoundedSemaphore(self.AT_ONCE)
        self.lock = threading.Lock()
        self.full_at_s: OrderedDict[str, float] = OrderedDict()

    def admit(self, address: str) -> bool:
        owed_s = (self.full_at_s.get(address, 0) - time.monotonic()) * self.REFILL_SHARE
        return owed_s < self.STOCK_S and self.places.acquire(timeout=self.PATIENCE_S)

    def leave(self, address: str, spent_s: float) -> None:
        self.places.release()
        with self.lock:
            since_s = max(self.full_at_s.pop(address, 0), time.monotonic())
            self.full_at_s[address] = since_s + spent_s / self.REFILL_SHARE
            if len(self.full_at_s) > self.ADDRESSES:
                self.full_at_s.popitem(last=False)


ration = Ration()


def costly(
    view: Callable[Concatenate[HttpRequest, Arguments], Answer],
) -> Callable[Concatenate[HttpRequest, Arguments], Answer | HttpResponse]:
    @wraps(view)
    def rationed(request: HttpRequest, /, *args: Any, **kwargs: Any) -> Answer | HttpResponse:
        if request.user.is_authenticated:
            return view(request, *args, **kwargs)
        address = request.META.get("REMOTE_ADDR", "")
        if not ration.admit(address):
            text = "Too much is being asked at once. Wait a little, or sign in.\n"
            return HttpResponse(text, "text/plain", 429, headers={"Retry-After": "10"})
        started_s = time.thread_time()
        try:
            return view(request, *args, **kwargs)
        finally:
            ration.leave(address, time.thread_time() - started_s)

    return rationed
