from datetime import date

import numpy as np
import skimage.data

from tests.support.archive import ingest, work
from tests.support.files import embrace_night, png
from webapp.archive.models import Event, Night, Setup


def test_cachoeira_paulista_drifts_east_and_slows(client, alice, reference):
    ingest(alice, {path.name: path.read_bytes() for path in reference.glob("airglow/CP-2022*/*")})
    Setup.objects.update(north_deg=0, mirrored=True)  # as the figure that they are from has it
    Night.objects.mark_changed()
    work()
    event = Event.objects.get()
    times_s, speeds = np.transpose(event.drift_series)
    assert speeds.min() > 0
    assert speeds[:2].mean() > 2.5 * speeds[-2:].mean()
    assert np.corrcoef(times_s, speeds)[0, 1] < -0.9
    assert event.depth is None  # these are contrast-enhanced 8-bit pictures
    client.force_login(alice)
    assert f"{event.drift_m_s:.0f} ± " in client.get(event.night.get_absolute_url()).text

    Setup.objects.create(
        camera=event.night.camera, valid_from=date(2022, 11, 21), north_deg=0, mirrored=False
    )
    Setup.objects.create(
        camera=event.night.camera, valid_from=date(2022, 11, 22), north_deg=90, mirrored=True
    )
    Night.objects.mark_changed()
    work()
    assert abs(Event.objects.get().drift_m_s + event.drift_m_s) < 1


def test_no_geometry_no_compass(client, alice):
    ingest(alice, embrace_night(["event"] * 4, prefix="O6_ARA"))
    event = Event.objects.get()
    assert (event.drift_m_s, event.depth, event.width_km) == (None, None, None)
    client.force_login(alice)
    assert "no compass, and so no drift" in client.get(event.night.get_absolute_url()).text
    assert client.get(f"/frames/{event.night.frames.first().pk}/layer.jpeg").status_code == 404


def test_a_strange_camera_gets_a_notice(client, alice):
    ingest(alice, {"20140110_0600_gill_themis19_full.png": png(skimage.data.camera())})
    client.force_login(alice)
    night = Night.objects.get()
    assert "retrain" in client.get(night.get_absolute_url()).text
    page = client.get(f"/frames/{night.frames.get().pk}/")
    assert "unlike anything" in page.text
    assert len(page.context["probabilities"]) == 6
