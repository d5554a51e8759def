"""Searching for the lens that puts the stars on a night's peaks. A wrong one is worse than none."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.contrast import without_spikes
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens
from classifier.sky.stars import clock
from classifier.sky.stars.guessing import Guesser
from classifier.sky.stars.matching import TOLERANCES, Match, Matcher
from classifier.sky.stars.peaks import Peaks, find_peaks

# See Match.surprise. Wrong lenses were measured to reach 9, over thousands of searches.
ACCEPTED_SURPRISE = 14.0
# Above this, looking further would only find the same lens again.
CERTAIN_SURPRISE = 60.0
PROMISING_SURPRISE = 6.0
MOST_ERROR_DEG = 0.35
# More than this is a wrong latitude, or a camera that does not look up.
MOST_TILT_DEG = 12.0
GUESSES_A_FRAME = 6
BRIGHT_PEAK = 5.0  # its signal to noise
# With fewer bright peaks than this in every frame, the sky is overcast whatever the clock says.
STARRY_PEAKS = 12
OTHER_CURVES = (-0.11, 0.05)  # nearly orthographic and nearly stereographic
OTHER_OFFSETS_S = [3600.0 * hours for hours in range(-12, 12) if hours]


class Solver:
    """Fits one lens to (Unix time, working picture) pairs."""

    def __init__(
        self, frames: Sequence[tuple[float, Array]], disc: Disc, place_deg: tuple[float, float]
    ) -> None:
        self.frames, self.disc, self.place_deg = frames, disc, place_deg
        self._made: list[_Search] = []

    def solve(self, earlier: Sequence[Lens] = (), blind: bool = True) -> Match | None:
        """Try `earlier` lenses first. Unless `blind`, try nothing else."""

        def on_this_clock() -> Iterator[Match]:
            for search in self._searches() if earlier else ():
                yield from search.from_lenses(earlier)
            for search in self._searches() if blind else ():
                yield from search.blind()

        def further_afield() -> Iterator[Match]:
            for search in self._searches():
                yield from search.with_other_clocks(earlier)
            for search in self._searches() if blind else ():
                yield from search.blind_to_the_clock(frames=1 if earlier else 2)

        return _best(on_this_clock()) or _best(further_afield())

    def movement_deg(self, match: Match) -> float:
        """Return how far from `match` the starry frames that it misses are solved, or else 0."""
        search, missed = self._made[-1], match.surprises < 0.3 * match.surprises.max()
        bright = np.array([_bright_peaks(frame) for frame in search.frames])
        starry = bright >= max(STARRY_PEAKS, 0.5 * np.median(bright[~missed]))
        differences_deg = []
        for place in [p for p in np.argsort(-bright).tolist() if missed[p] and starry[p]][:3]:
            alone = _Search([search.frames[place]], self.disc, self.place_deg)
            if own := _best(alone.blind(match.offset_s)):
                difference_deg = own.lens.difference_deg(match.lens)
                differences_deg += [difference_deg] * (difference_deg > 0.5 + 3 * own.error_deg)
        return float(np.median(differences_deg)) if differences_deg else 0.0

    def _searches(self) -> Iterator["_Search"]:
        """Yield a search of the frames as they are, and then one without their hot pixels."""
        for place in range(2):
            if place == len(self._made):
                pictures = [(t, without_spikes(p) if place else p) for t, p in self.frames]
                peaks = find_peaks(pictures, self.disc)
                self._made.append(_Search(peaks, self.disc, self.place_deg))
            yield self._made[place]


def _best(matches: Iterable[Match]) -> Match | None:
    best = None
    for match in filter(_is_sound, matches):
        if best is None or match.surprise > best.surprise:
            best = match
        if best.surprise > CERTAIN_SURPRISE:
            break
    return best


def _is_sound(match: Match) -> bool:
    """Whether a match is neither luck, nor fitted to only a corner of the sky."""
    well_known = match.error_deg < MOST_ERROR_DEG and match.lens.tilt_deg < MOST_TILT_DEG
    return match.surprise > ACCEPTED_SURPRISE and well_known


class _Search:
    def __init__(self, frames: list[Peaks], disc: Disc, place_deg: tuple[float, float]) -> None:
        self.frames, self.disc, self.place_deg = frames, disc, place_deg
        self.starriest = sorted((f for f in frames if len(f.points) >= 8), key=_bright_peaks)[::-1]
        self.matcher = cache(lambda offset_s: Matcher(frames, place_deg, offset_s))

    def from_lenses(self, lenses: Iterable[Lens]) -> Iterator[Match]:
        for lens in lenses if self.starriest else ():
            if match := self._settled(lens, 0):
                yield match

    def blind(self, offset_s: float = 0) -> Iterator[Match]:
        for frame in self.starriest:
            guesser = Guesser(frame, self.disc)
            guesses = guesser.guesses(frame.time_s + offset_s, self.place_deg, GUESSES_A_FRAME)
            yield from self._followed_up(frame, [(lens, offset_s) for _, lens in guesses])

    def with_other_clocks(self, lenses: Sequence[Lens]) -> Iterator[Match]:
        for frame, lens in product(self.starriest[:1], lenses):
            hits = {s: Matcher([frame], self.place_deg, s).hits(lens) for s in OTHER_OFFSETS_S}
            yield from self._followed_up(frame, [(lens, max(hits, key=hits.__getitem__))])

    def blind_to_the_clock(self, frames: int) -> Iterator[Match]:
        for frame in (f for f in self.starriest[:frames] if _bright_peaks(f) >= STARRY_PEAKS):
            guesses = Guesser(frame, self.disc).guesses
            scored = [
                (score, lens, offset_s)
                for offset_s in OTHER_OFFSETS_S
                for score, lens in guesses(frame.time_s + offset_s, self.place_deg, 2)
            ] + [
                (score, lens, 0.0)
                for curve in OTHER_CURVES
                for score, lens in guesses(frame.time_s, self.place_deg, 2, curve)
            ]
            scored.sort(key=lambda guess: -guess[0])
            yield from self._followed_up(frame, [guess[1:] for guess in scored[:GUESSES_A_FRAME]])

    def _followed_up(self, frame: Peaks, guesses: list[tuple[Lens, float]]) -> Iterator[Match]:
        """Refine each guess on its own frame, and the promising ones on all the frames."""
        for lens, offset_s in guesses:
            rough = Matcher([frame], self.place_deg, offset_s).refine(lens)
            promising = rough and rough.surprise > PROMISING_SURPRISE
            if rough and promising and (match := self._settled(rough.lens, offset_s)):
                yield match

    def _settled(self, lens: Lens, offset_s: float) -> Match | None:
        """Refine a lens on all the frames, with the clock that the stars show."""
        match = self._grown(lens, offset_s)
        if match is None or match.surprise < ACCEPTED_SURPRISE:
            return None
        as_timed = clock.retimed(match.lens, self.place_deg[0], -offset_s)
        true_offset_s = 60.0 * clock.clock_offset_min(
            as_timed, match.tilt_error_deg, self.place_deg
        )
        if true_offset_s == offset_s:
            return match
        return self._grown(clock.retimed(as_timed, self.place_deg[0], true_offset_s), true_offset_s)

    def _grown(self, lens: Lens, offset_s: float) -> Match | None:
        """Refine again while that helps: a lens may at first fit only one side of the sky."""
        matcher = self.matcher(offset_s)
        match = matcher.refine(lens)
        while match and match.surprise > PROMISING_SURPRISE:
            moved_deg = match.lens.difference_deg(lens)
            if moved_deg < match.rms_deg:
                break
            lens = match.lens
            again = matcher.refine(lens, (7, 5.5, *TOLERANCES))
            if again is None or again.surprise <= match.surprise:
                break
            match = again
        return match


def _bright_peaks(frame: Peaks) -> int:
    return int((frame.signal_to_noise > BRIGHT_PEAK).sum())
