"""Predictions that the first release imported as labels are found, and then count for nothing."""

from importlib import import_module

import pytest
from django.apps import apps

from tests.support.archive import ingest, label
from tests.support.files import embrace_night
from webapp.archive.models import Camera, Frame, Label, Prediction
from webapp.review import labelling, queue
from webapp.review.models import Edit
from webapp.training import stored_frames, suspect_labels
from webapp.training.models import SuspectImport

MIGRATION = import_module("webapp.review.migrations.0003_find_removals_and_predictions")


@pytest.fixture
def frames(alice):
    ingest(alice, embrace_night(["empty"] * 12))
    return list(Frame.objects.order_by("time"))


def imported(user, frames, corrected=0):
    names = {frame.pk: frame.predicted for frame in frames}
    labelling.give(user, names | {frame.pk: "cloudy" for frame in frames[:corrected]})


def flagged():
    return suspect_labels.of_cameras(Camera.objects.all()).count()


def trained_on():
    return stored_frames.human_labels(Camera.objects.all()).count()


@pytest.mark.parametrize(
    ("size", "corrected", "expected"), [(12, 0, 12), (10, 4, 6), (12, 6, 0), (9, 0, 0)]
)
def test_large_edits_that_mostly_repeat_are_flagged(alice, frames, size, corrected, expected):
    imported(alice, frames[:size], corrected)
    Edit.objects.all().delete()  # An edit's record is kept for only a week.
    Prediction.objects.filter(frame=frames[5]).delete()
    MIGRATION.find_suspects(apps, None)
    assert (flagged(), trained_on()) == (expected, size - expected)


def test_an_edit_that_gave_a_label_again_was_no_import(alice, frames):
    imported(alice, frames)
    Edit.objects.update(replaced=[(frames[0].pk, "empty", alice.pk, "2020-01-01T00:00:00+00:00")])
    MIGRATION.find_suspects(apps, None)
    assert flagged() == 0


def test_they_measure_nothing_until_a_person_answers(alice, as_alice, admin_client, frames):
    imported(alice, frames)
    MIGRATION.find_suspects(apps, None)
    camera = Camera.objects.get()
    assert (queue.accuracy(camera).frames, len(queue.next_frames(camera))) == (0, 12)
    for url in (f"/review/cameras/{camera.pk}/", "/models/train/?task=bubbles"):
        assert "predictions are left out: 12." in admin_client.get(url).text
    label(admin_client, [Frame.objects.earliest("sample_key")], "empty")
    assert (queue.accuracy(camera).frames, trained_on()) == (1, 1)
    for _ in range(2):
        page = as_alice.post(f"/review/suspects/{SuspectImport.objects.get().pk}/keep", follow=True)
        assert (page.status_code, "may be predictions" in page.text) == (200, False)
    assert (queue.accuracy(camera).frames, trained_on()) == (12, 12)


def test_removal_spares_corrections_and_an_undo_brings_the_flags_back(alice, as_alice, frames):
    imported(alice, frames, corrected=2)
    label(as_alice, frames[-3:], "event")
    MIGRATION.find_suspects(apps, None)
    Prediction.objects.all().delete()  # The flags must outlast classifying the night again.
    assert "7 of those labels repeat" in as_alice.get("/review/").text
    url = f"/review/suspects/{SuspectImport.objects.get().pk}/remove"
    preview = as_alice.post(url, follow=True).context
    table_url = preview["table"].get_absolute_url()
    page = as_alice.post(f"{table_url}apply", {"fingerprint": preview["fingerprint"]}, follow=True)
    assert "may be predictions" not in page.text
    assert sorted(Label.objects.values_list("name", flat=True)) == ["cloudy"] * 2 + ["event"] * 3
    as_alice.post(f"{table_url}undo")
    assert (flagged(), trained_on()) == (7, 5)
