"""Inviting people with a link that works once. The link is also mailed if mail is set up."""

import logging
from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.access import signed_in
from webapp.accounts.models import Invitation

log = logging.getLogger(__name__)

LIFETIME = timedelta(days=7)


def open_invitations() -> QuerySet[Invitation]:
    recent = Invitation.objects.filter(created_at__gt=timezone.now() - LIFETIME)
    return recent.filter(inviter__is_active=True)


def invite(request: HttpRequest, email: str, station_id: int | None = None) -> str:
    """Create an invitation and return its link, which cannot be shown again."""
    inviter = signed_in(request)
    secret = Invitation(inviter=inviter, station_id=station_id, email=email).issue()
    link = request.build_absolute_uri(reverse("join", args=[secret]))
    if email and settings.SENDS_MAIL:
        text = f"{inviter} invites you to Nightglow. This link works once, for a week:\n\n{link}\n"
        try:
            send_mail("An invitation to Nightglow", text, None, [email])
            messages.success(request, f"The link has been sent to {email}.")
        except OSError as error:
            log.warning("An invitation could not be mailed: %s", error)
            messages.warning(request, "The mail could not be sent. Pass the link on yourself.")
    return link
