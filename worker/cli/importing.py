"""`nightglow import`: an upload from the shell, which does its own jobs if nobody else does."""

import logging
import os
import time
from argparse import Namespace
from pathlib import Path

from django.db.models import Q, QuerySet

from classifier.readers.names import folder_kind
from webapp.accounts.models import User
from webapp.archive.models import Night
from webapp.archive.templatetags.units import hours, percent
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.uploads import receiving
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.progress import jobs_of, progress_of
from webapp.uploads.questions import CameraForm, open_questions
from worker import sweeper
from worker.cli.files import Report, as_text, files_under
from worker.runner import run_job


def run(options: Namespace) -> int:
    logging.getLogger("worker").setLevel(logging.WARNING)
    report = Report()
    owner = User.objects.filter(username=options.owner).first()
    if options.owner and owner is None:
        report.problem(options.owner, "there is no such user")
        return report.status
    failed_before = list(Job.objects.filter(state=Job.State.FAILED).values_list("pk", flat=True))
    answered = any(getattr(options, name) for name in CameraForm.base_fields)
    upload = Upload.objects.create(owner=owner, names_its_camera=answered)
    for path in options.paths:
        _receive(upload, path, report)
    receiving.submit(upload)
    _work(upload, report)
    if answered and not open_questions(upload):
        report.note("The camera options were not used: no file here needs them.")
    _answer_questions(upload, options, report)
    # Whatever stopped an earlier import may have been mended.
    ledger.retry(jobs_of(upload).filter(pk__in=failed_before))
    _work(upload, report)
    _settle_adjoining(upload)
    _report_outcome(upload, report)
    return report.status


def _receive(upload: Upload, path: Path, report: Report) -> None:
    for file in files_under(path, report):
        # As a browser names it: from the chosen folder down, without this machine's paths.
        name = as_text(
            Path(path.resolve().name, file.relative_to(path)) if file != path else Path(file.name)
        )
        try:
            with file.open("rb") as stream:
                receiving.receive(upload, name, os.fstat(stream.fileno()).st_size, stream.read)
        except OSError as error:
            report.problem(as_text(file), error.strerror)
        except receiving.RefusedError as error:
            report.problem(as_text(file), error)


def _work(upload: Upload, report: Report) -> None:
    while (progress := progress_of(upload)).busy:
        report.note(str(progress))
        _do_one_job(Night.objects.filter(uploads=upload), upload.jobs.all())


def _settle_adjoining(upload: Upload) -> None:
    """An event that runs through noon changes the night on its other side too."""
    ids = [pk for night in upload.nights.all() for pk in night.adjoining_ids()]
    nights = Night.objects.filter(pk__in=ids)
    while nights.unsettled().exclude(jobs__state=Job.State.FAILED).exists():
        _do_one_job(nights, Job.objects.none())


def _do_one_job(nights: QuerySet[Night], own: QuerySet[Job]) -> None:
    sweeper.sweep()
    # An interrupted import's files may be what holds these nights up.
    needed = Q(pk__in=own) | Q(night__in=nights) | Q(upload__nights__in=nights)
    if job := Job.objects.filter(needed, state=Job.State.PENDING).first():
        run_job(job.pk)
    else:
        time.sleep(sweeper.PAUSE_S)


def _answer_questions(upload: Upload, options: Namespace, report: Report) -> None:
    forms = [CameraForm(upload, question, vars(options)) for question in open_questions(upload)]
    # One answer for all would put different cameras in one place.
    mixed = len({_camera_of(form) for form in forms}) > 1
    for form in forms:
        subject = (
            f"{form.example.source.name} and files like it ({form.files_asked_about().count()})"
        )
        if mixed:
            report.problem(subject, "one of several unknown cameras; import each on its own")
        elif form.is_valid():
            form.save()
        else:
            needs = [
                " ".join(map(str, errors))
                if name == "__all__"
                else f"--{name.replace('_', '-')}: {errors[0]}"
                for name, errors in form.errors.items()
            ]
            report.problem(subject, f"from an unknown camera. {' '.join(needs)}")


def _camera_of(form: CameraForm) -> tuple[str, ...]:
    """A network's names keep its cameras apart by themselves, given their station's place."""
    origin = form.origin
    if origin.network and origin.station:
        return (origin.station,)
    return origin.instrument, folder_kind(form.example.source.name)


def _report_outcome(upload: Upload, report: Report) -> None:
    for file in upload.files.exclude(reason="").select_related("source").order_by("source__name"):
        if file.state == UploadedFile.State.PROBLEM:
            report.problem(file.source.name, file.reason)
        else:
            report.note(f"{file.source.name}: set aside: {file.reason}")
    for job in jobs_of(upload).filter(state=Job.State.FAILED):
        report.problem(job, f"failed: {job.error}")
    for night in upload.nights.filter(summary__isnull=False).order_by("date", "camera"):
        for frame in night.odd_frames():
            report.note(f"{frame.source.name}: set aside: not the size of the night's other frames")
        summary = night.summary
        occurrence = "unknown" if summary.occurrence is None else percent(summary.occurrence)
        usable = hours(summary.usable_hours)
        report.note(f"{night}: {summary.frames} frames, {usable} usable, occurrence {occurrence}")
