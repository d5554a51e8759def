"""The forms that publish nights."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from webapp.archive.forms import date_field
from webapp.archive.models import Night
from webapp.archive.views.finding import own_night_or_404


class Publication(forms.Form):
    published = forms.TypedChoiceField(choices=[("yes", "yes"), ("no", "no")], coerce="yes".__eq__)
    embargo_until = date_field("Not before", "Optional.")


class StationPublication(Publication):
    since = date_field("From")
    until = date_field("To")


@require_POST
@login_required
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    night, form = own_night_or_404(request, pk), Publication(request.POST)
    if form.is_valid():
        Night.objects.filter(pk=pk).update(**form.cleaned_data)
    else:
        messages.warning(request, "Nothing was changed. Write the date as 2024-01-31.")
    return redirect(night)
