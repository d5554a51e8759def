"""Unknown cameras, through the upload's page."""

from datetime import UTC, datetime

import pytest

from tests.support.archive import ingest, label, outcomes, work
from tests.support.files import fits, pgm, png, sky
from webapp.archive.models import Camera, Frame, Station

TROMSO = {
    "station": "tro",
    "latitude": "69.6",
    "longitude": "18.9",
    "filter": "white",
    "clock_zone": "Europe/Oslo",
}


@pytest.fixture
def ask(client, alice):
    client.force_login(alice)

    def upload_and_get_questions(*names, data=None):
        upload = ingest(alice, dict.fromkeys(names, data or png(sky())))
        return client.get(upload.get_absolute_url()).context["questions"]

    return upload_and_get_questions


def answer(client, form, **answers):
    response = client.post(form.upload.get_absolute_url(), {"question": form.question, **answers})
    work()
    return response.context["questions"][0].errors if response.status_code == 200 else None


def test_a_new_camera_is_asked_about_once(client, ask):
    [form] = ask("TRO_20240105_220000.png", "TRO_20240105_220100.png")
    assert not Frame.objects.exists()
    assert answer(client, form, **TROMSO) is None
    assert Frame.objects.earliest("time").time == datetime(2024, 1, 5, 21, tzinfo=UTC)
    assert ask("TRO_20240106_220000.png") == []
    assert Camera.objects.get(task_name="aurora").nights.count() == 2


def test_a_name_that_could_be_anyones_is_confirmed_each_time(client, ask):
    answer(client, *ask("image-20240105220000.png"), **TROMSO)
    [form] = ask("image-20240106220000.png")
    assert (form.initial["station"], form.initial["clock_zone"]) == ("TRO", "Europe/Oslo")
    assert answer(client, form, **form.initial) is None
    assert Camera.objects.get().nights.count() == 2


def test_one_persons_answer_is_not_used_for_another(client, ask, bob):
    answer(client, *ask("TRO_20240105_220000.png"), **TROMSO)
    upload = ingest(bob, {"TRO_20240107_220000.png": png(sky())})
    client.force_login(bob)
    [form] = client.get(upload.get_absolute_url()).context["questions"]
    assert "station" not in form.initial


def test_cameras_in_different_folders_are_asked_about_apart(ask):
    assert len(ask("east/image-20240105220000.png", "west/image-20240105220000.png")) == 2


def test_only_what_is_missing_is_asked(client, ask):
    [oslo] = ask("nya6_20141019_175300_6300_cal.png")
    assert list(oslo.fields) == ["station_name", "latitude", "longitude", "task"]
    [mango] = ask("mango-blo-redline-20220124-033600.png")
    assert list(mango.fields) == ["task"]
    assert "task" in answer(client, mango)
    assert answer(client, mango, task="none") is None
    assert [state for state, _ in outcomes(mango.upload).values()] == ["set aside"]


def test_a_header_that_moves_a_known_camera_is_asked_about(client, ask):
    name, time = "20140310_0600_gill_themis19_full.pgm", datetime(2014, 3, 10, 6, tzinfo=UTC)
    assert ask(name, data=pgm(sky(), time)) == []
    moved = {"Geodetic latitude": 65, "Geodetic longitude": -147}
    [form] = ask(name, data=pgm(sky(), time, comments=moved))
    assert answer(client, form, station="MOVED") is None
    assert Camera.objects.get(station__code="MOVED").latitude_deg == 65


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"latitude": "91"}, "less than or equal to 90"),
        ({"latitude": "nan"}, "Enter a number"),
        ({"longitude": ""}, "both the latitude and the longitude"),
        ({"clock_zone": ""}, "required"),
        ({"station": "CP"}, "somewhere else"),
    ],
)
def test_a_wrong_answer_changes_nothing(client, ask, change, message):
    [form] = ask("TRO_20240105_220000.png")
    assert message in str(answer(client, form, **TROMSO | change))
    assert not Camera.objects.exists()
    assert not Station.objects.filter(code="TRO").exists()
    assert answer(client, form, **TROMSO) is None


def times_utc():
    return [f"{frame.time:%m-%d %H:%M:%S}" for frame in Frame.objects.order_by("time")]


def test_day_and_month_are_asked_about(client, ask):
    [form] = ask("TRO_05-01-2024_220000.png", "TRO_13-01-2024_220000.png")
    assert "date_order" in answer(client, form, **TROMSO)
    answer(client, form, **TROMSO, date_order="dmy")
    assert times_utc() == ["01-05 21:00:00", "01-13 21:00:00"]


def test_files_without_times_get_a_start_and_a_cadence(client, ask):
    [form] = ask("run/10.png", "run/9.png")
    assert "2024-01-31" in str(
        answer(client, form, **TROMSO, start_time="05/01/2024 22:00", cadence=30)
    )
    answer(client, form, **TROMSO, start_time="2024-01-05 22:00", cadence=30)
    assert times_utc() == ["01-05 21:00:00", "01-05 21:00:30"]
    assert Frame.objects.earliest("time").source.name == "run/9.png"


def test_a_local_clock_across_a_daylight_saving_change(client, ask):
    [form] = ask(*(f"TRO_20241027_{clock}00.png" for clock in ("0130", "0230", "0330")))
    answer(client, form, **TROMSO)
    assert times_utc() == ["10-26 23:30:00", "10-27 02:30:00"]
    assert "repeats" in outcomes(form.upload)["TRO_20241027_023000.png"][1]


def test_a_dark_sky_by_day_is_noticed_and_a_new_clock_mends_it(client, ask):
    [form] = ask("TRO_20240310_100000.png", "TRO_20240310_100100.png")
    answer(client, form, **TROMSO | {"clock_zone": "UTC"})
    assert "when the Sun was up" in client.get(form.upload.get_absolute_url()).text
    label(client, Frame.objects.order_by("time")[:1], "moon")
    setup = {"valid_from": "1950-01-01", "half_angle_deg": 90, "horizon_cut_deg": 0}
    client.post(Camera.objects.get().get_absolute_url(), setup | {"clock_zone": "Etc/GMT-12"})
    work()
    assert times_utc() == ["03-09 22:00:00", "03-09 22:01:00"]
    assert "when the Sun was up" not in client.get(form.upload.get_absolute_url()).text
    assert list(Frame.objects.filter(reviewed=True).values_list("label", flat=True)) == ["moon"]


BUBBLE_CAMERA = {
    "station": "XYZ",
    "latitude": -7,
    "longitude": -36,
    "filter": "630",
    "clock_zone": "UTC",
}


def test_other_filters_never_join_a_bubble_camera(client, ask):
    answer(client, *ask("XYZ_20240310_000000.png"), **BUBBLE_CAMERA)
    others = [
        "OH/XYZ_20240310_000100.png",
        "5577/XYZ_20240310_000200.png",
        "XYZ_20240310_000300_5725.png",
    ]
    assert sorted(form.origin.filter for form in ask(*others)) == ["557.7", "572.5", "OH"]
    assert Frame.objects.count() == 1


def test_a_fits_filter_wheel_is_several_cameras(client, alice, ask):
    files = {
        f"img_{i}.fits": fits(sky(), FILTER=name, DATE_OBS=f"2024-03-10T00:0{i}:00")
        for i, name in enumerate(["OI6300", "OH-NIR", "Na", "BG"])
    }
    forms = client.get(ingest(alice, files).get_absolute_url()).context["questions"]
    assert sorted(form.origin.filter for form in forms) == ["", "", "630.0", "OH"]


@pytest.mark.parametrize(
    "pattern", ["sky_20240310_00{0:02}00_0{1}.png", "DSC_1{1}_20240310_00{0:02}00.png"]
)
def test_a_counter_is_no_filter_and_no_camera(ask, pattern):
    [form] = ask(*(pattern.format(i, 556 + i) for i in range(4)))
    assert form.origin.filter == ""


def test_a_counter_is_no_clock(ask):
    [form] = ask(*(f"IMG_20240605_00{number}.png" for number in range(57, 62)))
    assert (form.clues.needs_start, form.files_asked_about().count()) == (True, 5)


def test_a_missing_number_leaves_a_gap_and_a_second_answer_counts_nothing_twice(client, ask):
    for start, names in [("22:00:00", "0234"), ("22:00:10", "234")]:
        [form] = ask(*(f"run/f00{number}.png" for number in names))
        answer(client, form, **TROMSO, start_time=f"2024-01-05 {start}", cadence=60)
        assert [time[-5:] for time in times_utc()] == ["00:00", "02:00", "03:00", "04:00"]


def test_the_same_files_under_another_camera_name_count_once(client, ask):
    for name in ("", "roof"):
        [form] = ask("image-20240105220000.png")
        answer(client, form, **TROMSO, instrument=name)
    assert Frame.objects.count() == 1
    assert "delete that night" in outcomes(form.upload)["image-20240105220000.png"][1]


def test_a_header_whose_ut_is_really_local_time_can_be_overruled(client, ask):
    answer(
        client, *ask("a.fits", data=fits(sky(), DATE_OBS="2024-03-09T18:00:00")), **BUBBLE_CAMERA
    )
    setup = {"valid_from": "1950-01-01", "half_angle_deg": 90, "horizon_cut_deg": 0}
    client.post(
        Camera.objects.get().get_absolute_url(),
        setup | {"clock_zone": "Etc/GMT+3", "clock_overrules": "on"},
    )
    work()
    assert times_utc() == ["03-09 21:00:00"]


@pytest.mark.parametrize("clocks", [("2302", "2304", "2330"), ("230201", "230202", "230203")])
def test_digits_that_may_be_a_counter_are_asked_about_once(client, ask, clocks):
    [form] = ask(*(f"TRO_20240105_{clock}.png" for clock in clocks))
    assert "start_time" in answer(client, form, **TROMSO)
    assert answer(client, form, **TROMSO | {"clock_zone": "UTC"}, names_tell_time="on") is None
    assert [time[6:].replace(":", "")[: len(clocks[0])] for time in times_utc()] == list(clocks)
    assert ask("TRO_20240106_2302.png") == []
    assert times_utc()[-1] == "01-06 23:02:00"
