"""A night as a figure for a paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.common.arrays import Array
from classifier.common.figures import COLOURS
from classifier.nights import time_axis
from classifier.nights.keogram import WIDTH_PX, time_axis_s
from classifier.nights.timeline import Timeline

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class NightFigure:
    """Everything that the figure shows."""

    timeline: Timeline
    skies: Array  # from `time_axis.shown_skies`
    event_probabilities: Array
    cloud_covers: Array  # NaN where the stars could not say
    keograms: Sequence[Array]  # the vertical and the horizontal one, from `draw_keogram`
    has_compass: bool
    place_deg: tuple[float, float]
    title: str
    note: str
    credit: str = ""


def draw_night(night: NightFigure, figure: "Figure") -> None:
    """Draw five panels on one time axis, which runs from 0 to 100."""
    timeline = night.timeline
    *keograms, strip, probability, heavens = figure.subplots(
        5, sharex=True, height_ratios=[4, 4, 1.6, 1.5, 2]
    )
    ends = [("N", "S"), ("E", "W")] if night.has_compass else [("Top", "Bottom"), ("Right", "Left")]
    for axes, keogram, (top, bottom) in zip(keograms, night.keograms, ends, strict=True):
        picture = keogram[..., [0, 0, 0, 1]]
        axes.imshow(picture, extent=(0, 100, -1, 1), aspect="auto", interpolation="none")
        axes.set_yticks([1, 0, -1], [top, "Zenith", bottom])
    _draw_strips(night, strip)
    shares = time_axis.in_each_column(night.event_probabilities, timeline, WIDTH_PX)
    probability.fill_between(np.linspace(0, 100, WIDTH_PX), shares, color="0.7", linewidth=0)
    probability.set(ylim=(0, 1), ylabel="P(event)")
    if np.isfinite(
        covers := time_axis.in_each_column(night.cloud_covers, timeline, WIDTH_PX)
    ).any():
        places = np.linspace(0, 100, WIDTH_PX)
        probability.plot(places, covers, color="#d55e00", linewidth=0.8, label="Cloud cover")
        probability.legend(loc="upper center", borderaxespad=0, fontsize=7)
    _draw_sun_and_moon(night, heavens)

    local = keograms[0].secondary_xaxis("top", xlabel="Local mean solar time")
    for axes, offset_s in ((heavens, 0), (local, time_axis.local_offset_s(night.place_deg[1]))):
        marks = time_axis.ticks(*time_axis_s(timeline), offset_s)
        axes.set_xticks([place for place, _ in marks], [text for _, text in marks])
    heavens.set(xlim=(0, 100), xlabel="UT")
    figure.suptitle(night.title)
    note = night.note
    if time_axis.CLOCK_IN_DOUBT in night.skies:
        note += " The stars put the clock in doubt, so no time is counted."
    elif samples := timeline.samples.sum():
        note += f" Samples, drawn as stripes, cover no time: {samples} of "
        note += f"{len(timeline.times_s)} frames."
    figure.supxlabel(fill(f"{note} {night.credit}", 150), fontsize=6, color="0.4")


def _draw_strips(night: NightFigure, axes: Any) -> None:
    for row, values in enumerate((night.skies, night.timeline.labels)):
        segments = time_axis.segments(values, night.timeline)
        for name in dict.fromkeys(segment.value for segment in segments):
            spans = np.array([(s.x_px, s.width_px) for s in segments if s.value == name])
            axes.broken_barh(spans * 100 / WIDTH_PX, (row, 0.9), fc=COLOURS[name], label=name)
    handles, names = axes.get_legend_handles_labels()
    once = dict(zip(names, handles, strict=True))
    axes.legend(once.values(), once, loc="upper center", ncols=8, borderaxespad=0, fontsize=7)
    axes.set_yticks([0.45, 1.45], ["Sky", "Class"])
    axes.set_ylim(0, 3.1)


def _draw_sun_and_moon(night: NightFigure, axes: Any) -> None:
    sun_deg, moon_deg, lit = time_axis.altitudes_deg(night.timeline, night.place_deg)
    places = np.linspace(0, 100, len(sun_deg))
    axes.axhline(0, color="0.7", linewidth=0.6)
    axes.plot(places, sun_deg, color=COLOURS["twilight"], label="Sun")
    axes.plot(places, moon_deg, color="0.2", linestyle="--", label=f"Moon, {lit:.0%} lit")
    axes.set(ylim=(-90, 90), yticks=[-60, 0, 60], ylabel="Altitude (°)")
    axes.legend(loc="upper center", ncols=2, borderaxespad=0, fontsize=7)
