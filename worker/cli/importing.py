"""`nightglow import`: an upload from the shell, which does its own jobs if nobody else does."""

import logging
from argparse import Namespace

from webapp.accounts.models import User
from webapp.archive.models import Night
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.uploads import receiving
from webapp.uploads.models import Upload
from webapp.uploads.progress import jobs_of, progress_of
from webapp.uploads.questions import open_questions
from worker.cli.files import Report
from worker.cli.intake import Intake
from worker.cli.pitching_in import do_one_job, helpers_for
from worker.cli.watching import watch


def run(options: Namespace) -> int:
    logging.getLogger("worker").setLevel(logging.WARNING)
    report = Report()
    owner = User.objects.filter(username=options.owner).first()
    if options.owner and owner is None:
        report.problem(options.owner, "there is no such user")
    elif options.watch and not all(path.is_dir() for path in options.paths):
        report.problem("--watch", "it takes folders that exist")
    else:
        (watch if options.watch else _import_once)(Intake(options, owner, report))
    return report.status


def _import_once(intake: Intake) -> None:
    failed_before = list(Job.objects.filter(state=Job.State.FAILED).values_list("pk", flat=True))
    upload = Upload.objects.create(owner=intake.owner, names_its_camera=intake.names_a_camera)
    files = list(intake.files())
    with helpers_for(sum(file.size_bytes for file in files)):
        intake.receive(upload, files)
        receiving.submit(upload)
        _work(upload, intake.report)
        if intake.names_a_camera and not open_questions(upload):
            intake.report.note("The camera options were not used: no file here needs them.")
        intake.answer_questions(upload)
        # Whatever stopped an earlier import may have been mended.
        ledger.retry(jobs_of(upload).filter(pk__in=failed_before))
        _work(upload, intake.report)
        _settle_adjoining(upload)
    intake.report_outcome(upload)


def _work(upload: Upload, report: Report) -> None:
    while (progress := progress_of(upload)).busy:
        report.note(str(progress))
        do_one_job(Night.objects.filter(uploads=upload), upload.jobs.all())


def _settle_adjoining(upload: Upload) -> None:
    """An event that runs through noon changes the night on its other side too."""
    ids = [pk for night in upload.nights.all() for pk in (night.pk, *night.adjoining_ids())]
    nights = Night.objects.filter(pk__in=ids)
    while nights.unsettled().exclude(jobs__state=Job.State.FAILED).exists():
        do_one_job(nights, Job.objects.none())
