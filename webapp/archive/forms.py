from django import forms
from django.db.models import QuerySet

from classifier.tasks import TASKS
from webapp.archive.models import Night


class NightFilter(forms.Form):
    station = forms.CharField(required=False, widget=forms.HiddenInput)
    task = forms.ChoiceField(
        required=False,
        label="Looking for",
        choices=[
            ("", "Anything"),
            *((task.name, task.subject.capitalize()) for task in TASKS.values()),
        ],
    )
    since = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))

    LOOKUPS = {
        "station": "camera__station__code",
        "task": "camera__task_name",
        "since": "date__gte",
        "until": "date__lte",
    }

    def narrow(self, nights: QuerySet[Night]) -> QuerySet[Night]:
        if not self.is_valid():
            return nights.none()
        return nights.filter(**{self.LOOKUPS[k]: v for k, v in self.cleaned_data.items() if v})
