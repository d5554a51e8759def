import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.archive import body, export, ingest, label, work
from tests.support.files import embrace_night, pgm, sky, tiff
from webapp.archive.models import Camera, Frame, Label, Night
from webapp.review import labelling, queue
from webapp.training.models import ModelVersion


@pytest.fixture
def frames(alice):
    ingest(alice, embrace_night(["event"] * 4 + ["empty"] * 4))
    return list(Frame.objects.order_by("time"))


def numbers():
    summary = Night.objects.get().summary
    return pytest.approx((summary.occurrence, summary.reviewed_frames))


def labels():
    return list(Label.objects.order_by("frame__time").values_list("name", flat=True))


def test_statistics_change_at_once_and_stay_so(as_alice, frames):
    label(as_alice, frames[4:6], "event")
    assert numbers() == (0.75, 2)
    label(as_alice, frames[6:], "Cloudy")
    assert numbers() == (1, 4)
    work()
    assert numbers() == (1, 4)
    row = export("frames")[4]
    assert [row[name] for name in ("label", "predicted", "confidence", "reviewed")] == [
        "event",
        "empty",
        "",
        "true",
    ]


def test_unsure_and_no_label_leave_the_prediction_standing(as_alice, frames):
    for name in ("unsure", ""):
        label(as_alice, frames, "cloudy")
        label(as_alice, frames, name)
        assert numbers() == (0.5, 0)
    assert labels() == []


def test_of_a_set_the_likelier_counts(as_alice, frames):
    label(as_alice, frames, "empty or event")
    assert numbers() == (0.5, 8)
    label(as_alice, frames, "cloudy or empty")
    assert "event" not in {row["label"] for row in export("frames")}


def test_undo_restores_authors_and_spares_later_work(as_alice, admin_client, frames):
    label(admin_client, frames[:1], "empty")
    before = Label.objects.values("name", "author", "made_at").get()
    edit = label(as_alice, frames[:3], "cloudy", replace="all").json()["edit"]
    label(admin_client, frames[2:3], "event", replace="all")
    assert as_alice.post(f"/api/labels/{edit}/undo").json() == {"undone": 2, "left": 1}
    assert labels() == ["empty", "event"]
    assert Label.objects.values("name", "author", "made_at").get(frame=frames[0]) == before


def test_another_tasks_class_is_refused(as_alice, frames):
    assert "not one of event, empty, cloudy" in label(as_alice, frames, "arc").json()["detail"]


def test_a_label_survives_reprocessing_and_a_better_copy(as_alice, alice):
    [(name, deep)] = embrace_night(["event"]).items()
    ingest(alice, {name.replace("tif", "pgm"): pgm(sky() >> 8, max_count=255)})
    label(as_alice, Frame.objects.all(), "cloudy")
    ingest(alice, {name: deep})
    assert [(row["file"], row["label"]) for row in export("frames")] == [(name, "cloudy")]


def test_labels_follow_a_night_to_larger_copies(as_alice, alice, frames):
    label(as_alice, frames, "empty")
    large = sky("event").repeat(2, 0).repeat(2, 1)
    ingest(alice, {name: tiff(large + i) for i, name in enumerate(embrace_night(["event"] * 8))})
    assert (Night.objects.get().width_px, numbers()) == (256, (0, 8))


def import_table(client, text, encoding="utf-8"):
    file = SimpleUploadedFile("labels.csv", text.encode(encoding))
    return client.post("/api/labels.csv", {"file": file}).json()


ONE, TWO = "O6_CA_20240310_000000.tif", "O6_CA_20240310_000600.tif"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"file,label\n{ONE},empty\n{TWO},unsure\n", "utf-8"),
        (f"note,file,label\n#N/A,{ONE},empty\n# none\n雲が多い、月,{TWO},unsure\n", "shift_jis"),
        (
            f"March;;\r\n;;\r\nFile;Frame;LABEL\r\n{ONE};0,0;Empty\r\n;;\r\n{TWO.lower()};;UNSURE\r\n",
            "utf-8-sig",
        ),
        (
            f"label\tfile\nempty\tC:\\night\\{ONE}\nunsure\t./{TWO}\n\tO6_CA_20240310_001200.tif",
            "utf-16",
        ),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(as_alice, frames, text, encoding):
    assert import_table(as_alice, text, encoding)["changed"] == 2
    assert labels() == ["empty", "unsure"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("gone.tif,event", "line 3: gone.tif is in none of your nights"),
        (f"{TWO},event,2023-01-01T00:00Z", "at that row's station and time"),
        (f'{TWO},event,,"a note\nc.tif,event', "a quote that is never closed"),
        (f"{TWO},bubble", "line 3: 'bubble' is not one of"),
        (f"{ONE},event", "line 3: an earlier row calls this frame empty"),
    ],
)
def test_one_bad_row_imports_nothing(as_alice, frames, row, message):
    assert message in import_table(as_alice, f"file,label,time_utc\n{ONE},empty\n{row}")["detail"]
    assert labels() == []


def test_a_file_of_several_frames_needs_the_frame(as_alice, alice, frames):
    minute = b"".join(pgm(sky(), frame.time) for frame in frames[:2])
    ingest(alice, {"20240310_0000_gill_themis19_full.pgm": minute})
    row = "20240310_0000_gill_themis19_full.pgm,No Aurora"
    assert "could be 2 frames" in import_table(as_alice, f"file,label\n{row}")["detail"]
    import_table(as_alice, f"file,label,frame\n{row},1")
    assert Label.objects.values_list("name", "frame__index").get() == ("no-aurora", 1)


def test_labels_go_out_and_come_back(as_alice, frames):
    label(as_alice, frames[:2], "cloudy")
    label(as_alice, frames[2:3], "unsure")
    table = body(as_alice.get("/api/labels.csv")).decode()
    assert import_table(as_alice, table)["changed"] == 0
    Label.objects.all().delete()  # as in another archive
    import_table(as_alice, table)
    assert labels() == ["cloudy", "cloudy", "unsure"]


@pytest.fixture
def camera(alice):
    """Its model is wrong about the 15 frames of 60 that it is least sure of."""
    ingest(alice, embrace_night(["empty"] * 60, cadence_min=1))
    sample_keys = np.random.default_rng(1).random(60)
    for place, frame in enumerate(Frame.objects.order_by("time")):
        Frame.objects.filter(pk=frame.pk).update(
            confidence=0.4 + place / 100, sample_key=sample_keys[place]
        )
    return Camera.objects.get()


def answer(alice, frames):
    labelling.give(
        alice, {frame.pk: "event" if frame.confidence < 0.545 else "empty" for frame in frames}
    )


def test_the_doubtful_frames_do_not_bias_the_accuracy(alice, camera):
    offered = queue.next_frames(camera)
    assert (len(offered), sum(frame.confidence < 0.545 for frame in offered)) == (24, 15)
    estimates = []
    for seed in range(40):
        Label.objects.all().delete()
        for frame, sample_key in zip(
            Frame.objects.order_by("pk"), np.random.default_rng(seed).random(60), strict=True
        ):
            Frame.objects.filter(pk=frame.pk).update(sample_key=sample_key)
        answer(alice, queue.next_frames(camera))
        estimates.append(queue.accuracy(camera).rate)
    values, lows, highs = np.transpose(estimates)
    assert values.mean() == pytest.approx(0.75, abs=0.07)  # over all that were offered it is 0.375
    assert np.mean((lows <= 0.75) & (highs >= 0.75)) >= 0.9


def test_nights_that_the_model_trained_on_do_not_count(alice, camera):
    answer(alice, Frame.objects.all())
    assert queue.accuracy(camera).rate == pytest.approx((0.75, 0.628, 0.842), abs=0.001)
    ModelVersion.objects.update(
        manifest={"training_nights": [["CA", "third", "2024-03-10T00:30", "2024-03-10T00:30"]]}
    )
    assert queue.accuracy(camera).frames == 0
