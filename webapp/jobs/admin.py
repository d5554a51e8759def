from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from webapp.archive.admin import MadeByUploads
from webapp.jobs import ledger
from webapp.jobs.models import Job


@admin.register(Job)
class JobAdmin(MadeByUploads):
    list_display = ["key", "queue", "state", "attempts", "error"]
    list_filter = ["state", "queue"]
    list_display_links = None
    fields = ["key", "state", "error"]
    readonly_fields = ["key", "state", "error"]
    actions = ["retry"]

    @admin.action(description="Try failed jobs again")
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        ledger.retry(jobs)
