"""Geometry and cloud from the stars, through real jobs, on real frames."""

from itertools import permutations

import pytest

from tests.support.archive import export, ingest, label, submit, work
from tests.support.processes import Nightglow
from webapp.archive.deletion import delete_night_rows
from webapp.archive.models import Camera, Frame, Night, Station
from webapp.jobs import ledger
from webapp.jobs.models import Job
from worker.runner import run_job
from worker.steps import survey

CFS = ["20231217-072800", "20240427-051600", "20241003-074400"]  # clear, overcast and clear
MDK = ["20220827-090000", "20230420-091600", "20230914-050800"]  # the same, and turned between


def paths(reference, stamps):
    return [next(reference.glob(f"sky/mango-raw/*-{stamp}.hdf5")) for stamp in stamps]


@pytest.fixture
def upload(admin_user, archive, reference):
    for station in Station.objects.filter(code__in=["CFS", "MDK"]):
        place = {"latitude_deg": station.latitude_deg, "longitude_deg": station.longitude_deg}
        Camera.objects.create(
            station=station, instrument="mango", filter="630.0", task_name="bubbles", **place
        )
    return lambda *stamps: ingest(
        admin_user, {p.name: p.read_bytes() for p in paths(reference, stamps)}
    )


def column(table, name):
    return [row[name] for row in export(table)]


@pytest.mark.parametrize("order", [*permutations(CFS)][::2])
def test_a_cloudy_night_takes_its_neighbours_geometry_in_any_order(upload, order):
    for stamp in order:
        upload(stamp)
    assert column("nights", "geometry_source") == ["stars", "nearby nights", "stars"]
    assert column("frames", "sky") == ["usable", "cloud", "usable"]
    covers = list(map(float, column("frames", "cloud_cover")))
    assert covers == pytest.approx([0, 1, 0], abs=0.03)


def test_it_loses_that_geometry_with_its_neighbour(upload):
    upload(*CFS)
    delete_night_rows(Night.objects.latest("date"))
    work()
    assert column("nights", "geometry_source") == ["stars", ""]


def test_a_night_tries_the_lens_of_a_neighbour_that_was_solved_during_its_survey(
    upload, admin_user, reference
):
    submit(admin_user, {path.name: path.read_bytes() for path in paths(reference, CFS[:2])})
    work(until="survey")
    clear, cloudy = Job.objects.filter(kind="survey").order_by("night__date")
    save = survey.run(cloudy := ledger.claim(cloudy.pk))
    run_job(clear.pk)
    ledger.complete(cloudy, save)
    work()
    surveys = [job.night.jobs.filter(kind="survey").count() for job in (clear, cloudy)]
    assert surveys == [1, 2]


def test_no_geometry_is_borrowed_across_a_turn(upload):
    upload(*MDK)
    assert column("nights", "geometry_source") == ["stars", "", "stars"]
    assert [night.survey.turned for night in Night.objects.order_by("date")] == [False, False, True]


def test_the_pages_show_cloud_cover_and_a_person_outranks_it(upload, admin_client):
    upload(*CFS[:2])
    frame = Frame.objects.latest("time")
    assert f"cloud cover {frame.cloud_cover:.0%}" in admin_client.get(frame.get_absolute_url()).text
    assert 'id="cloud-cover"' in admin_client.get(frame.night.get_absolute_url()).text
    api = f"/api/nights/{Night.objects.earliest('date').pk}"
    assert admin_client.get(api).json()["summary"]["geometry_source"] == "stars"
    assert admin_client.get(f"{api}/frames").json()["items"][0]["cloud_cover"] < 0.1
    label(admin_client, [frame], "empty")
    assert column("frames", "sky") == ["usable", "usable"]


def test_the_commands_give_what_the_archive_does(upload, reference, tmp_path):
    upload(*MDK)
    nightglow, files = Nightglow(tmp_path), paths(reference, MDK)
    classified = nightglow.table("classify", "--task", "bubbles", *files)
    for name in ("sky", "cloud_cover"):
        assert [row[name] for row in classified] == column("frames", name)
    first, cloudy, last = nightglow.table("calibrate", *files)
    assert ",".join(first) == (
        "station,camera,night,north_deg,mirrored,zenith_x_px,zenith_y_px,px_per_deg,stars,rms_deg,"
        "clock_offset_min"
    )
    assert [row["night"] for row in (first, cloudy, last)] == column("nights", "night")
    assert set([*cloudy.values()][3:]) == {""}
    norths_deg = [float(row["north_deg"]) for row in (first, last)]
    assert norths_deg == pytest.approx([197.1, 180.4], abs=0.2)
    assert (first["mirrored"], first["clock_offset_min"]) == ("true", "0")
