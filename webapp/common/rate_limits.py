"""Limiting how much processor time visitors who are not signed in can use."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.http import HttpRequest, HttpResponse

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class TimeBudget:
    """The processor time that one web process allows to visitors who are not signed in.

    Each address has a stock of seconds that refills slowly, and only a few visitors are served at
    once.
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


budget = TimeBudget()


def rate_limited(
    view: Callable[Concatenate[HttpRequest, Arguments], Answer],
) -> Callable[Concatenate[HttpRequest, Arguments], Answer | HttpResponse]:
    """Make an expensive view answer 429 to a visitor who has used up their time budget."""

    @wraps(view)
    def limited(request: HttpRequest, /, *args: Any, **kwargs: Any) -> Answer | HttpResponse:
        if request.user.is_authenticated:
            return view(request, *args, **kwargs)
        address = request.META.get("REMOTE_ADDR", "")
        if not budget.admit(address):
            text = "Too much is being asked at once. Wait a little, or sign in.\n"
            return HttpResponse(text, "text/plain", 429, headers={"Retry-After": "10"})
        started_s = time.thread_time()
        try:
            return view(request, *args, **kwargs)
        finally:
            budget.leave(address, time.thread_time() - started_s)

    return limited
