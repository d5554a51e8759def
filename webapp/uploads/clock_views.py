"""A member's answer to stars that doubt a night's clock."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from webapp.archive.models import Night
from webapp.archive.views.lookups import own_night_or_404
from webapp.uploads import clock_doubts, clock_mending
from webapp.uploads.camera_views import CLOCK_AND_PRIVACY
from webapp.uploads.clock_doubts import ClockError


class ClockAnswer(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("mend", "confirm", "undo")])
    offset_min = forms.IntegerField(min_value=-1440, max_value=1440)  # as the member was shown it
    upload = forms.IntegerField(required=False, min_value=1)  # the page to go back to

    def apply(self, night: Night) -> str:
        """Act on the answer, and say what was done. Raise ClockError if nothing can be."""
        action, offset_min = self.cleaned_data["action"], self.cleaned_data["offset_min"]
        if action == "confirm":
            clock_doubts.confirm(night, offset_min)
            return "The clock is confirmed, and its nights will be counted as they are dated."
        if action == "undo":
            clock_doubts.undo_confirmation(night, offset_min)
            return "The clock is no longer confirmed. Nights that the stars doubt will not count."
        nights = clock_mending.mend(night, offset_min)
        return (
            f"The clock is mended. {nights} night{pluralize(nights)} will be dated again. "
            + CLOCK_AND_PRIVACY
        )


@require_POST
@login_required
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    night, form = own_night_or_404(request, pk), ClockAnswer(request.POST)
    if not form.is_valid():
        messages.warning(request, "Nothing was changed. Use the buttons on the night's page.")
        return redirect(night)
    asked = form.cleaned_data
    stays = asked["action"] != "mend" or clock_mending.outlasts_mending(night, asked["offset_min"])
    try:
        messages.success(request, form.apply(night))
    except ClockError as error:
        messages.warning(request, str(error))
    if asked["upload"]:
        return redirect("upload", asked["upload"])
    return redirect(night if stays else night.camera)
