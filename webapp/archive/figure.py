"""A night as a figure for a paper."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import imagecodecs
import numpy as np

from classifier.common.figures import COLOURS
from classifier.nights.keogram import WIDTH_PX
from webapp.archive import charts
from webapp.archive.night_series import NightSeries
from webapp.storage import blobs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The same as in night.css.


def draw_night(series: NightSeries, figure: "Figure") -> None:
    """The time axis runs from 0 to 100."""
    night, summary = series.night, series.night.summary
    *keograms, strip, probability, heavens = figure.subplots(
        5, sharex=True, height_ratios=[4, 4, 1.6, 1.5, 2]
    )
    ends = [("N", "S"), ("E", "W")] if summary.geometry else [("Top", "Bottom"), ("Right", "Left")]
    hashes = summary.vertical_keogram, summary.horizontal_keogram
    for axes, sha256, (top, bottom) in zip(keograms, hashes, ends, strict=True):
        picture = imagecodecs.png_decode(blobs.read_bytes(sha256))[..., [0, 0, 0, 1]]
        axes.imshow(picture, extent=(0, 100, -1, 1), aspect="auto", interpolation="none")
        axes.set_yticks([1, 0, -1], [top, "Zenith", bottom])
    _draw_strips(series, strip)
    shares = series.probability_in_each_column(WIDTH_PX)
    probability.fill_between(np.linspace(0, 100, WIDTH_PX), shares, color="0.35", linewidth=0)
    probability.set(ylim=(0, 1), ylabel="P(event)")
    _draw_heavens(series, heavens)

    local = keograms[0].secondary_xaxis("top", xlabel="Local mean solar time")
    for axes, offset_s in ((heavens, 0), (local, series.local_offset_s)):
        marks = charts.ticks(*series.span_s, offset_s)
        axes.set_xticks([place for place, _ in marks], [text for _, text in marks])
    heavens.set(xlim=(0, 100), xlabel="UT")
    simulated = "SIMULATED: " if night.camera.station.simulated else ""
    figure.suptitle(
        f"{simulated}{night.camera.station}, {night.camera.name}, night of {night.date}"
    )
    note = f"Model {summary.model}; {summary.reviewed_share:.0%} of frames reviewed."
    if summary.sample_frames:
        note += f" Samples, drawn as stripes, cover no time: {summary.sample_frames} of "
        note += f"{summary.frames} frames."
    figure.supxlabel(fill(f"{note} {night.camera.station.credit}", 150), fontsize=6, color="0.4")


def _draw_strips(series: NightSeries, axes: Any) -> None:
    for row, values in enumerate((series.shown_skies, series.timeline.labels)):
        runs = charts.segments(values, series.timeline)
        for name in dict.fromkeys(run.value for run in runs):
            spans = np.array([(run.x_px, run.width_px) for run in runs if run.value == name])
            axes.broken_barh(spans * 100 / WIDTH_PX, (row, 0.9), fc=COLOURS[name], label=name)
    handles, names = axes.get_legend_handles_labels()
    once = dict(zip(names, handles, strict=True))
    axes.legend(once.values(), once, loc="upper center", ncols=8, borderaxespad=0, fontsize=7)
    axes.set_yticks([0.45, 1.45], ["Sky", "Class"])
    axes.set_ylim(0, 3.1)


def _draw_heavens(series: NightSeries, axes: Any) -> None:
    sun_deg, moon_deg, lit = series.altitudes_deg()
    places = np.linspace(0, 100, len(sun_deg))
    axes.axhline(0, color="0.7", linewidth=0.6)
    axes.plot(places, sun_deg, color=COLOURS["twilight"], label="Sun")
    axes.plot(places, moon_deg, color="0.2", linestyle="--", label=f"Moon, {lit:.0%} lit")
    axes.set(ylim=(-90, 90), yticks=[-60, 0, 60], ylabel="Altitude (°)")
    axes.legend(loc="upper center", ncols=2, borderaxespad=0, fontsize=7)
