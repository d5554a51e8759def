from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.signals import user_logged_in
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from webapp.accounts import invitations, signing_in
from webapp.accounts.access import admin_required, signed_in
from webapp.accounts.forms import InviteForm, JoinForm, TokenForm
from webapp.accounts.models import Token, User, digest

page_with_form = require_http_methods(["GET", "HEAD", "POST"])


@receiver(user_logged_in)
def show_notices(request: HttpRequest, user: User, **_: Any) -> None:
    for notice in user.notices.order_by("pk"):
        messages.warning(request, notice.text, fail_silently=True)
        notice.delete()


@page_with_form
@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    show_notices(request, user)
    form, secret = TokenForm(request.POST or None, instance=Token(user=user)), None
    if form.is_valid():
        form, secret = TokenForm(), form.instance.issue()
    context = {
        "form": form,
        "secret": secret,
        "used_gb": user.used_bytes() / 1e9,
        "quota_gb": None if user.quota_bytes is None else user.quota_bytes / 1e9,
        "site_url": request.build_absolute_uri("/"),
    }
    return render(request, "accounts/account.html", context)


@require_POST
@login_required
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(signed_in(request).tokens, pk=pk).delete()
    return redirect("account")


@page_with_form
@admin_required
@never_cache
def people(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST if request.method == "POST" else None)
    link = invitations.invite(request, form.cleaned_data["email"]) if form.is_valid() else None
    return _people_page(request, form=form, invitation_link=link)


@require_POST
@admin_required
@never_cache
def reset_link(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    parts = urlsafe_base64_encode(str(pk).encode()), default_token_generator.make_token(person)
    link = request.build_absolute_uri(reverse("password_reset_confirm", args=parts))
    return _people_page(request, form=InviteForm(), reset_link=link, reset_for=person)


def _people_page(request: HttpRequest, **context: Any) -> HttpResponse:
    everyone = User.objects.prefetch_related("stations").order_by("username")
    return render(request, "accounts/people.html", {"people": everyone, **context})


@page_with_form
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Accept an invitation by making an account. A signed-in user only joins its station."""
    with transaction.atomic():
        offered = invitations.open_invitations().filter(sha256=digest(secret))
        invitation = offered.select_for_update(of=["self"]).first()
        if invitation is None:
            return render(request, "accounts/expired.html", status=404)
        form = JoinForm(request.POST or None, initial={"email": invitation.email})
        if request.method != "POST" or not (request.user.is_authenticated or form.is_valid()):
            return render(request, "accounts/join.html", {"invitation": invitation, "form": form})
        if not request.user.is_authenticated:
            login(request, form.save())
        if invitation.station:
            invitation.station.members.add(signed_in(request))
        invitation.delete()
    return redirect("upload-new")


class ForgottenPassword(auth_views.PasswordResetView):
    template_name = "accounts/forgotten.html"
    success_url = reverse_lazy("login")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.SENDS_MAIL, **context)

    def form_valid(self, form: Any) -> HttpResponse:
        subject = f"reset {form.cleaned_data['email']}"
        if not settings.SENDS_MAIL:
            return self.form_invalid(form)
        messages.success(self.request, "If an account has that address, a link is on its way.")
        if signing_in.is_throttled(self.request, subject):
            return redirect("login")
        signing_in.count_attempt(self.request, subject)
        return super().form_valid(form)
