"""The ledger's promises, one race at a time."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from queue import Empty

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from kombu import Connection

from classifier.starters import starter_path
from tests.support.archive import submit, work
from tests.support.files import embrace_night
from webapp.archive.models import Night, Prediction, SourceFile
from webapp.jobs import ledger, workers
from webapp.jobs.models import Job, Worker
from webapp.jobs.transport import Transport
from webapp.storage import blobs
from webapp.training import registry
from webapp.training.models import ModelVersion
from worker.runner import run_job, step_for
from worker.sweeper import sweep


@pytest.fixture
def job(alice):
    """A night's classifying job, waiting."""
    submit(alice, embrace_night(["event"] * 3))
    return work(until="classify")


def expire_leases():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    sweep()


def test_a_duplicate_message_does_nothing(job):
    run_job(job.pk)
    run_job(job.pk)
    assert (Job.objects.get(pk=job.pk).attempts, Prediction.objects.count()) == (1, 3)


def test_a_live_lease_is_left_alone(job):
    assert ledger.claim(job.pk)
    sweep()
    assert ledger.claim(job.pk) is None


def test_a_worker_that_wakes_after_its_lease_saves_nothing(job):
    frozen = ledger.claim(job.pk)
    late_results = step_for(job)(frozen)
    expire_leases()
    successor = ledger.claim(job.pk)
    assert not ledger.complete(frozen, late_results)
    ledger.give_up(frozen, "too late to matter")
    assert ledger.complete(successor, step_for(job)(successor))
    assert Prediction.objects.count() == 3


def test_a_job_that_kills_three_workers_fails(job):
    for _ in range(3):
        assert ledger.claim(job.pk)
        expire_leases()
    assert Job.objects.get(pk=job.pk).state == "failed"


def test_a_failing_job_is_shown_and_can_be_tried_again(client, alice, job):
    sha256 = SourceFile.objects.first().sha256
    data = blobs.read_bytes(sha256)
    default_storage.delete(f"{sha256[:2]}/{sha256[2:4]}/{sha256}")
    work()
    blobs.store_bytes(data)
    client.force_login(alice)
    url = job.night.uploads.get().get_absolute_url()
    assert "after 3 attempts: StoredFileNotFoundError" in client.get(url).text
    assert not client.get(f"{url}progress").json()["busy"]
    client.post(f"{url}retry")
    assert client.get(f"{url}progress").json()["busy"]
    work()
    assert Night.objects.get().summary.frames == 3


def test_a_forgotten_job_is_sent_again_but_a_fresh_one_is_not(
    job, django_capture_on_commit_callbacks
):
    for age_s, messages in [(5, 0), (60, 1)]:
        Job.objects.update(published_at=timezone.now() - timedelta(seconds=age_s))
        with django_capture_on_commit_callbacks() as published:
            sweep()
        assert len(published) == messages


def test_a_night_keeps_its_model_and_an_upgrade_keeps_the_active_one(alice, job):
    other = registry.register(starter_path("bubbles").read_bytes() + b"\0")
    registry.activate(other)
    registry.register_starters()
    submit(alice, embrace_night(["event"] * 5))
    work()
    assert list(Prediction.objects.values_list("model", flat=True)) == [job.model_id] * 5
    assert ModelVersion.objects.get(task="bubbles", active=True) == other


def test_frames_that_arrive_during_a_summary_are_counted(alice, job):
    summary = ledger.claim(work(until="summarize").pk)
    stale_results = step_for(summary)(summary)
    submit(alice, embrace_night(["event"] * 5))
    work()
    ledger.complete(summary, stale_results)
    assert not Night.objects.get().settled
    work()
    assert Night.objects.get().summary.frames == 5


def test_classifying_goes_to_a_gpu_worker_and_is_not_stranded_when_it_leaves(alice):
    workers.report("node 1", "gpu,cpu", "a GPU")
    submit(alice, embrace_night(["event"] * 3))
    job = work(until="classify")
    assert job.queue == "gpu"
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    sweep()
    assert Job.objects.get(pk=job.pk).queue == "cpu"


def test_the_operations_page_shows_a_failure_and_tries_it_again(admin_client, job, caplog):
    ledger.fail(ledger.claim(job.pk), "<boom>")
    workers.report("node 1", "cpu", "CPU")
    page = admin_client.get("/operations/")
    assert page.context["queues"][0] == ("cpu", 1, 0, 0, 1)
    assert "&lt;boom&gt;" in page.text
    admin_client.post("/operations/retry", {"job": job.pk})
    work()
    assert Night.objects.get().summary.frames == 3
    assert f"{job} of CA embrace 630.0 nm, night of 2024-03-09 after" in caplog.text


def test_the_folder_broker_gives_each_message_whole_to_one_reader(tmp_path):
    def channel():
        return Connection(transport=Transport, transport_options={"folder": tmp_path}).channel()

    def write(numbers):
        writer = channel()
        for number in numbers:
            writer._put("cpu", {"number": number, "padding": "x" * 50_000})

    def read(writers):
        reader, numbers = channel(), []
        while not all(writer.done() for writer in writers) or reader._size("cpu"):
            try:
                numbers.append(reader._get("cpu")["number"])
            except Empty:
                continue
        return numbers

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, range(start, 400, 2)) for start in (0, 1)]
        one, other = pool.map(read, [writers] * 2)
    assert sorted(one + other) == list(range(400))
