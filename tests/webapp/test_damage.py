"""A damaged or cut file never counts in place of a whole one, and never costs another file."""

import gzip
from datetime import UTC, datetime, timedelta

import pytest

from classifier.readers import limits
from tests.support.archive import ingest, label, outcomes, submit, work
from tests.support.files import embrace_night, pgm, png, sky, tarred, zipped
from webapp.archive.models import Frame, Night
from webapp.jobs.models import Job
from webapp.uploads.models import Upload
from worker.steps import read

GILLAM = datetime(2014, 3, 10, 6, tzinfo=UTC)
NAME = "20140310_0600_gill_themis19_full.pgm"
MINUTE = b"".join(pgm(sky(), GILLAM + timedelta(seconds=3 * i)) for i in range(4))


def stored(data):
    """Without compression, so that a cut or a flipped bit falls where it is meant to."""
    return gzip.compress(data, 0)


def sources():
    return list(Frame.objects.order_by("time").values_list("source__name", flat=True))


@pytest.mark.parametrize("files", [{f"{NAME}.gz": MINUTE}, {"night.tgz": tarred({NAME: MINUTE})}])
def test_a_damaged_file_gives_no_frame(alice, files):
    [(name, data)] = files.items()
    damaged = bytearray(stored(data))
    damaged[20_000] ^= 0x40
    state, reason = outcomes(ingest(alice, {name: bytes(damaged)}))[name]
    assert (state, "damaged" in reason, Frame.objects.count()) == ("problem", True, 0)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "cut",
    [
        {f"cut/{NAME}.gz": stored(MINUTE)[:80_000]},
        {"cut.tgz": stored(tarred({NAME: MINUTE + b"\n", "next": MINUTE}))[:200_000]},
        {"cut.zip": zipped({"in.tar": tarred({NAME: MINUTE + b"\n", "next": MINUTE})[:200_000]})},
    ],
    ids=["file", "archive", "inner archive"],
)
def test_a_whole_file_beats_a_cut_one_and_takes_over_its_labels(as_alice, alice, cut, order):
    first, second = [cut, {NAME: MINUTE}][::order]
    ingest(alice, first)
    frame = Frame.objects.earliest("time")
    label(as_alice, [frame], "arc")
    as_alice.post(f"/frames/{frame.pk}/pin", {"pinned": "yes"})
    ingest(alice, second)
    assert sources() == [NAME] * 4
    frame = Frame.objects.get(pk=frame.pk)
    assert (frame.label, frame.review.source.name, frame.highlight.pinned) == ("arc", NAME, True)
    assert Night.objects.get().summary.frames == 4


def test_a_file_that_stops_its_worker_fails_alone(alice, monkeypatch):
    def fail_on_one(name, *rest):
        if name == "fatal.png":
            raise MemoryError
        return examine(name, *rest)

    examine = read.examine
    monkeypatch.setattr(read, "examine", fail_on_one)
    submit(alice, embrace_night(["empty"] * 3) | {"fatal.png": png(sky())})
    work()
    assert Night.objects.get().summary.frames == 3
    assert "fatal.png" in Job.objects.get(state="failed").key


def test_a_refused_archive_leaves_room_for_the_next(alice, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 200_000)
    good = zipped(embrace_night(["empty"] * 3))
    upload = ingest(alice, {"a.zip": zipped({"huge": bytes(300_000)}), "b.zip": good})
    assert [outcomes(upload)[name][0] for name in ("a.zip", "b.zip")] == ["problem", "unpacked"]
    assert Night.objects.get().summary.frames == 3
    assert Upload.objects.get().unpacked_bytes < 200_000
