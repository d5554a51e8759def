"""An archive's frames decide together, however they came in."""

import numpy as np
import pytest

from classifier.bubbles.task import BUBBLES
from classifier.models.explanation import Explanation
from tests.support.archive import export, ingest, label, stated_label, work
from tests.support.files import DARK_AT_CARIRI, embrace_night
from webapp.archive.models import Frame

# The chance of `event` that the model gives to each frame alone.
OWN = [0.1, 0.05, 0.6, 0.05, 0.1, 0.95, 0.9, 0.4, 0.9, 0.95]
TOGETHER = ["empty"] * 5 + ["event"] * 5
FILES = [*embrace_night(["empty"] * len(OWN), cadence_min=2).items()]


@pytest.fixture(autouse=True)
def wavering_model(monkeypatch):
    def classify(exposures, model):
        for exposure in exposures:
            share = OWN[round((exposure.time_s - DARK_AT_CARIRI.timestamp()) / 120)]
            verdict = BUBBLES.verdict(np.array([share, 0.99 - share, 0.01]))
            yield verdict, Explanation(supports=verdict.label)

    monkeypatch.setattr("worker.steps.classify.classify", classify)


def column(name):
    return [row[name] for row in export("frames")]


@pytest.mark.parametrize("uploads", [[FILES], [FILES[7:8], FILES[8:], FILES[:3], FILES[3:7]]])
def test_the_result_does_not_depend_on_the_uploads(alice, uploads):
    for files in uploads:
        ingest(alice, dict(files))
    assert column("label") == column("predicted") == TOGETHER
    assert column("event_probability") == ["0.18"] * 5 + ["0.82"] * 5
    assert column("confidence") == ["0.81"] * 5 + ["0.82"] * 5
    assert column("own_event_probability") == list(map(str, OWN))
    assert column("own_label") == ["event" if share > 0.5 else "empty" for share in OWN]


def test_a_person_outranks_the_neighbours_and_does_not_sway_them(alice, as_alice):
    ingest(alice, dict(FILES))
    frames = list(Frame.objects.order_by("time"))
    label(as_alice, [frames[1], frames[3]], "event")
    # Of these two, the model chooses the one that the frames decided on.
    label(as_alice, [frames[7]], "empty or event")
    work()
    assert column("predicted") == TOGETHER
    assert column("label") == ["empty", "event", "empty", "event", "empty", *TOGETHER[5:]]


def test_the_page_and_the_api_say_that_the_neighbours_changed_a_label(alice, as_alice):
    ingest(alice, dict(FILES))
    frames = list(Frame.objects.order_by("time"))
    assert stated_label(as_alice, frames[2]) == (
        "The model labelled this frame empty because of the frames around it, with a probability "
        "of 0.81. Alone, it would be event, with 0.60. The reasons below are for event, not for "
        "empty."
    )
    assert stated_label(as_alice, frames[5]) == (
        "The model labelled this frame event, with a probability of 0.95 alone, and 0.82 with the "
        "frames around it."
    )
    listed = as_alice.get(f"/api/nights/{frames[2].night_id}/frames").json()["items"][2]
    said = [listed[name] for name in ("predicted", "confidence", "own_label", "own_confidence")]
    assert said == ["empty", 0.81, "event", 0.6]
