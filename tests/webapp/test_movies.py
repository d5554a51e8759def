import io
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

from classifier.pipeline.contents import Contents
from classifier.pipeline.timelapses import TIMELAPSE, is_timelapse
from classifier.readers.stations import known_stations
from tests.support.archive import body, ingest, outcomes, work
from tests.support.files import DARK_AT_CARIRI, jpeg, movie, sky, zipped
from webapp.archive.models import Frame
from webapp.uploads.movies import ALREADY_THERE
from webapp.uploads.questions import CameraForm, open_questions

SKIES = [(np.roll(sky(), i, 0) * ((120 + 20 * i) / sky().max())).astype(np.uint8) for i in range(6)]
MOVIE = movie(SKIES)
STILLS = {f"20240309/image-20240310000{i}00.jpg": jpeg(pixels) for i, pixels in enumerate(SKIES)}
CAMERA = {"station": "CA", "instrument": "roof", "filter": "630", "clock_zone": "UTC"}
TIMES = {"start_time": "2024-03-10 00:00:00", "cadence": 60}


def answer(client, upload, **answers):
    data = {"question": open_questions(upload)[0], **CAMERA, **answers}
    assert client.post(upload.get_absolute_url(), data).status_code == 302
    work()


def test_a_movie_shows_its_ends_and_is_dated_by_the_answer(alice, as_alice):
    upload = ingest(alice, {"night_20240310_071500.mp4": MOVIE})
    page = body(as_alice.get(upload.get_absolute_url())).decode()
    assert 'name="start_time"' in page
    assert "divided by 5" in page
    for end, pixels in (("first", SKIES[0]), ("last", SKIES[-1])):
        url = f"/uploads/{upload.pk}/movies/{upload.files.get().pk}/{end}.jpeg"
        assert f'src="{url}"' in page
        shown = np.asarray(Image.open(io.BytesIO(body(as_alice.get(url)))))
        assert shown.mean() == pytest.approx(pixels.mean(), abs=1.5)
    answer(as_alice, upload, **TIMES)
    frames = Frame.objects.order_by("index")
    assert [f.time for f in frames] == [DARK_AT_CARIRI + timedelta(minutes=i) for i in range(6)]
    assert all(frame.predicted for frame in frames)


def test_each_movie_of_a_folder_has_its_own_start_and_a_damaged_one_is_named(alice):
    movies = {"a/1.mp4": MOVIE, "a/2.mp4": movie(SKIES[:5]), "a/3.mp4": MOVIE[:900]}
    upload = ingest(alice, {"a.zip": zipped(movies)})
    assert len(open_questions(upload)) == 2
    assert outcomes(upload)["a.zip/a/3.mp4"] == ("problem", "the movie file is cut off")


def test_a_timelapse_is_no_second_copy_whether_it_comes_with_its_frames_or_later(alice, as_alice):
    upload = ingest(alice, STILLS | {"20240309/allsky-20240309.mp4": MOVIE})
    assert outcomes(upload)["20240309/allsky-20240309.mp4"] == ("set aside", TIMELAPSE)
    answer(as_alice, upload)
    later = ingest(alice, {"allsky-20240309.mp4": MOVIE})
    answer(as_alice, later, **TIMES | {"cadence": 61})
    assert outcomes(later) == {"allsky-20240309.mp4": ("set aside", ALREADY_THERE)}
    assert Frame.objects.count() == 6


@pytest.mark.parametrize(
    ("name", "still", "expected"),
    [
        (
            "ccd/timelapse/20240309/allsky-timelapse_ccd1_20240309_night_1710043800.mp4",
            "ccd/exposures/20240309/night/10_01/ccd1_20240310_010{}00.jpg",
            True,
        ),
        ("night/timelapse.mp4", "night/frame{}.png", True),
        ("night/timelapse.mp4", "night/frames/{}.png", True),
        ("night/video/timelapse.mp4", "night/2024-03-09_230{}.png", True),
        ("all/allsky-20240301.mp4", "all/image-20240309230{}00.jpg", False),
        ("20240309/allsky-20240309.mp4", "20240309/keogram/keogram-20240309-{}.jpg", False),
        ("all/allsky-20240310.mp4", "all/20240309/image-20240310010{}00.jpg", False),
        ("all/east/20240309.mp4", "all/west/image-20240309230{}00.jpg", False),
        ("all/videos/20240309.mp4", "all/west/image-20240309230{}00.jpg", True),
        ("all/html/videos/all-20240309.mp4", "all/images/20240309/image-{}.jpg", True),
        ("backup-2024-04-01/20240309.mp4", "backup-2024-04-01/image-20240309230{}00.jpg", True),
        ("all/east/night.avi", "all/west/frame{}.png", False),
    ],
)
def test_which_movies_are_timelapses(name, still, expected):
    assert is_timelapse(name, Contents(), map(still.format, range(5))) is expected


def test_the_example_of_a_known_code_is_one():
    hint = CameraForm.base_fields["station"].help_text
    assert any(f"Such as {code}." in hint for code in known_stations())
