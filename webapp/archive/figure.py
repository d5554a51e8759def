"""Loading what a stored night's figure shows."""

import imagecodecs
import numpy as np

from classifier.nights.figure import NightFigure
from webapp.archive.night_series import NightSeries
from webapp.storage import blobs


def night_figure(series: NightSeries) -> NightFigure:
    night, summary, camera = series.night, series.night.summary, series.night.camera
    hashes = summary.vertical_keogram, summary.horizontal_keogram
    simulated = "SIMULATED: " if camera.station.simulated else ""
    return NightFigure(
        timeline=series.timeline,
        skies=series.shown_skies,
        event_probabilities=np.array(series.event_probabilities),
        cloud_covers=np.array(series.cloud_covers, float),
        keograms=[imagecodecs.png_decode(blobs.read_bytes(sha256)) for sha256 in hashes],
        has_compass=bool(summary.geometry),
        place_deg=camera.place_deg,
        title=f"{simulated}{camera.station}, {camera.name}, night of {night.date}",
        note=f"Model {summary.model}; {summary.reviewed_share:.0%} of frames reviewed.",
        credit=camera.station.credit,
    )
