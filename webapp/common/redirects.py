"""Returning to the page that a form was sent from."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


def redirect_back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Go to the page in the form's `next` field, if that page is on this site."""
    page = request.POST.get("next", "")
    on_this_site = page.startswith("/") and url_has_allowed_host_and_scheme(page, None)
    return redirect(page if on_this_site else otherwise)
