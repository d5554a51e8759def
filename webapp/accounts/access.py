"""Checks of who may call a view."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponseBase

from webapp.accounts.models import User

View = Callable[..., HttpResponseBase]


def admin_required(view: View) -> View:
    """Allow only admins. Visitors are sent to sign in, and other users get a 404."""

    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise Http404
        return view(request, *args, **kwargs)

    return login_required(checked)


def signed_in(request: HttpRequest) -> User:
    """Return the request's user, in a view that has already required signing in."""
    assert isinstance(request.user, User)
    return request.user
