"""The operations page."""

import shutil

from django.conf import settings
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.access import admin_required
from webapp.archive.models import Night
from webapp.jobs import ledger, workers
from webapp.jobs.models import Job, Queue
from webapp.storage.models import StrayCheck
from webapp.uploads.models import Upload

LOW_DISK_SHARE = 0.05


@require_safe
@admin_required
@never_cache
def operations(request: HttpRequest) -> HttpResponse:
    rows = Job.objects.unfinished().values_list("queue", "state").annotate(Count("pk"))
    counts = {(queue, state): count for queue, state, count in rows}
    alive, disk = list(workers.alive().order_by("name")), shutil.disk_usage(settings.HOME)
    jobs = Job.objects.select_related("night__camera__station").defer("items").order_by("pk")
    context = {
        "queues": [
            (
                queue,
                sum(queue in worker.queues.split(",") for worker in alive),
                *(counts.get((queue, state), 0) for state in ("pending", "running", "failed")),
            )
            for queue in Queue.values
        ],
        "workers": alive,
        "running": jobs.filter(state=Job.State.RUNNING),
        "held_up": jobs.filter(state=Job.State.PENDING).exclude(error="")[:20],
        "failed": jobs.filter(state=Job.State.FAILED)[:100],
        "unsettled": Night.objects.unsettled().count(),
        "stray_check": StrayCheck.objects.first(),
        "disk": disk,
        "low_disk": disk.free < LOW_DISK_SHARE * disk.total,
        "uploaded_bytes": Upload.objects.aggregate(total=Sum("stored_bytes"))["total"] or 0,
        "in_bucket": "bucket_name" in settings.STORAGES["default"]["OPTIONS"],
    }
    return render(request, "maintenance/operations.html", context)


@require_POST
@admin_required
def retry(request: HttpRequest) -> HttpResponse:
    chosen = request.POST.get("job", "")
    ledger.retry(Job.objects.filter(pk=chosen) if chosen.isdecimal() else Job.objects.all())
    return redirect("operations")
