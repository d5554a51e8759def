"""Colleagues, old tables and undo never change a label unseen."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from classifier.training.label_tables import read_human_labels
from tests.support.archive import body, ingest, label, work
from tests.support.files import embrace_night
from webapp.archive.models import Frame, Label, Night
from webapp.review import labelling
from webapp.review.models import Edit, Removal

MIGRATION = import_module("webapp.review.migrations.0003_find_removals_and_predictions")


@pytest.fixture
def frames(alice):
    ingest(alice, embrace_night(["event"] * 6 + ["empty"] * 6))
    return list(Frame.objects.order_by("time"))


def said():
    return list(Label.objects.order_by("frame__time").values_list("name", "author__username"))


def undo(client, answer):
    return client.post(f"/api/labels/{answer.json()['edit']}/undo")


def send(client, text, url="/api/labels.csv"):
    return client.post(url, {"file": SimpleUploadedFile("mine.csv", text.encode())}, follow=True)


def exported(client, url="/api/labels.csv"):
    return body(client.get(url)).decode()


def table_of(frames, name):
    return "file,label\n" + "".join(f"{frame.source.name},{name}\n" for frame in frames)


def apply(client, preview, **choice):
    url = preview.context["table"].get_absolute_url()
    data = {"fingerprint": preview.context["fingerprint"], **choice}
    return client.post(f"{url}apply", data, follow=True)


@pytest.mark.parametrize("name", ["empty", ""])
def test_a_colleagues_label_stands_until_it_has_been_seen(as_alice, admin_client, frames, name):
    label(admin_client, frames[:1], "cloudy")
    answer = label(as_alice, frames[:1], name).json()
    assert [(c["label"], c["author"]) for c in answer["conflicts"]] == [("cloudy", "admin")]
    label(admin_client, frames[:1], "event")
    answer = label(as_alice, frames[:1], name, replace=answer["fingerprint"]).json()
    assert (answer["changed"], said()) == (0, [("event", "admin")])
    label(as_alice, frames[:1], name, replace=answer["fingerprint"])
    assert said() == ([(name, "alice")] if name else [])


def test_previews_change_nothing(as_alice, frames):
    assert label(as_alice, frames, "cloudy", preview=True).json()["changed"] == 12
    answer = send(as_alice, table_of(frames, "cloudy"), "/api/labels.csv?preview=true").json()
    assert (answer["changed"], answer["edit"], said()) == (12, None, [])


def test_undo_spares_a_later_removal(as_alice, admin_client, frames):
    label(as_alice, frames[:1], "empty")
    second = label(as_alice, frames[:1], "cloudy")
    label(admin_client, frames[:1], "", replace="all")
    assert undo(as_alice, second).json() == {"undone": 0, "left": 1}
    assert said() == []


def test_undo_does_not_bring_back_what_its_author_has_undone(as_alice, admin_client, frames):
    label(as_alice, frames[:1], "event")
    hers = label(as_alice, frames[:1], "empty")
    his = label(admin_client, frames[:1], "cloudy", replace="all")
    undo(as_alice, hers)
    assert said() == [("cloudy", "admin")]
    assert undo(admin_client, his).status_code == 204
    assert said() == [("event", "alice")]


def test_undo_goes_back_step_by_step_and_only_once(as_alice, frames):
    steps = [label(as_alice, frames[:1], name) for name in ("empty", "", "cloudy")]
    for step, expected in zip(steps[::-1], [[], [("empty", "alice")], []], strict=True):
        assert [undo(as_alice, step).status_code for _ in "ab"] == [204, 404]
        assert said() == expected


def test_undo_lasts_a_week(as_alice, frames):
    answer = label(as_alice, frames, "cloudy")
    Edit.objects.update(made_at=F("made_at") - timedelta(days=8))
    assert undo(as_alice, answer).status_code == 404


def test_undo_gives_nobody_the_label_of_a_deleted_account(as_alice, admin_user, frames):
    labelling.give(admin_user, {frames[0].pk: "cloudy"})
    answer = label(as_alice, frames[:1], "", replace="all")
    admin_user.delete()
    assert (undo(as_alice, answer).json(), said()) == ({"undone": 0, "left": 1}, [])


@pytest.mark.parametrize("url", ["/api/labels.csv", "/api/exports/frames.csv"])
def test_an_older_export_reverts_nothing(as_alice, admin_client, frames, url):
    label(as_alice, frames[:3], "cloudy")
    slip = label(as_alice, frames[3:4], "cloudy")
    old = exported(as_alice, url)
    label(as_alice, frames[:1], "empty")
    label(admin_client, frames[1:2], "event", replace="all")
    label(as_alice, frames[2:3], "")
    undo(as_alice, slip)
    before = list(Label.objects.order_by("frame").values("name", "author", "made_at"))
    answer = send(as_alice, old).json()
    assert (answer["changed"], len(answer["conflicts"]), len(said())) == (0, 4, 2)
    forced = send(as_alice, old, f"/api/labels.csv?replace={answer['fingerprint']}")
    assert said() == [("cloudy", "alice")] * 4
    undo(as_alice, forced)
    assert list(Label.objects.order_by("frame").values("name", "author", "made_at")) == before
    assert len(send(as_alice, old).json()["conflicts"]) == 4


def test_an_edited_export_is_no_conflict(as_alice, admin_client, frames):
    label(admin_client, frames[:2], "cloudy")
    old = exported(as_alice)
    send(as_alice, old.replace("cloudy", "empty", 1).replace("labelled_utc", "Labelled UTC"))
    send(as_alice, old)
    assert said() == [("empty", "alice"), ("cloudy", "admin")]


def test_an_undone_table_can_be_mended_and_imported_again(as_alice, frames):
    undo(as_alice, send(as_alice, table_of(frames, "cloudy")))
    assert send(as_alice, table_of(frames, "empty")).json()["changed"] == 12


def test_a_frames_table_gives_only_its_reviewed_rows(as_alice, frames):
    refusal = send(as_alice, exported(as_alice, "/api/exports/frames.csv")).json()["detail"]
    assert "only a model's predictions" in refusal
    label(as_alice, frames[:1], "cloudy or empty")
    table = exported(as_alice, "/api/exports/frames.csv")
    answer = send(as_alice, table).json()
    assert (answer["changed"], answer["conflicts"], answer["predictions"]) == (0, [], 11)
    Label.objects.all().delete()
    assert (send(as_alice, table).json()["changed"], len(said())) == (1, 1)


def test_a_stale_preview_and_a_second_click_do_no_harm(as_alice, admin_client, frames):
    label(admin_client, frames[:1], "empty")
    preview = send(as_alice, table_of(frames[:3], "cloudy"), "/review/import")
    assert (preview.context["added"], preview.context["conflicts"]) == (2, 1)
    label(admin_client, frames[1:2], "event")
    fresh = apply(as_alice, preview, conflicts="replace")
    assert "Nothing was imported" in fresh.text
    assert said() == [("empty", "admin"), ("event", "admin")]
    apply(as_alice, fresh)
    assert "already been imported" in apply(as_alice, fresh, conflicts="replace").text
    assert said() == [("empty", "admin"), ("event", "admin"), ("cloudy", "alice")]
    url = f"{fresh.context['table'].get_absolute_url()}undo"
    assert "Undid the import on 1 frame." in as_alice.post(url, follow=True).text
    assert "nothing left to undo" in as_alice.post(url, follow=True).text
    assert len(said()) == 2


def test_a_preview_outlives_its_night(as_alice, frames):
    label(as_alice, frames[:1], "empty")
    label(as_alice, frames[:1], "")
    preview = send(as_alice, table_of(frames, "cloudy"), "/review/import")
    work()
    as_alice.delete(f"/api/nights/{Night.objects.get().pk}")
    assert "Nothing to change" in apply(as_alice, preview).text


def test_removals_from_before_they_were_recorded_are_recovered(as_alice, frames):
    label(as_alice, frames[:2], "cloudy")
    old = exported(as_alice)
    removal = label(as_alice, frames[:1], "")
    Removal.objects.all().delete()
    edit = Edit.objects.latest("pk")
    edit.replaced = [entry[:4] for entry in edit.replaced]
    edit.save()
    MIGRATION.find_removals(apps, None)
    assert send(as_alice, old).json()["changed"] == 0
    assert (undo(as_alice, removal).status_code, len(said())) == (204, 2)


def test_a_label_that_agrees_does_not_change_hands(as_alice, admin_client, frames):
    label(as_alice, frames[:1], "cloudy")
    hers = Label.objects.values("author", "made_at").get()
    answer = label(admin_client, frames[:2], "cloudy")
    assert (answer.json()["changed"], answer.json()["agreed"]) == (1, 1)
    assert len(label(admin_client, frames[:1], "empty").json()["conflicts"]) == 1
    assert undo(admin_client, answer).status_code == 204
    assert Label.objects.values("author", "made_at").get() == hers


def test_a_label_of_several_classes_survives_the_frames_table(as_alice, frames, tmp_path):
    label(as_alice, frames[:1], "cloudy or event")
    table = exported(as_alice, "/api/exports/frames.csv")
    header, first, second, *_ = (line.split(",") for line in table.splitlines())
    column = header.index("human_label")
    assert (first[column], second[column]) == ("cloudy or event", "")
    (tmp_path / "frames.csv").write_text(table)
    [(_, row)] = read_human_labels(tmp_path / "frames.csv").rows  # `train` reads it this way too.
    assert row["label"] == "cloudy or event"
    Label.objects.all().delete()
    send(as_alice, table)
    assert said() == [("cloudy or event", "alice")]
    narrowed = send(as_alice, table.replace("cloudy or event", "event")).json()
    assert [conflict["proposed"] for conflict in narrowed["conflicts"]] == ["event"]
    refusal = send(as_alice, table.replace("cloudy or event", "empty")).json()["detail"]
    assert "Change both" in refusal
