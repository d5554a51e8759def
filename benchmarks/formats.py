"""What becomes of 1,000 damaged files, and what it costs to open one frame of a long file."""

import sys
import tracemalloc
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks.tools import reference, report, scratch, seconds
from classifier.readers import read_frames
from tests.support import files
from tests.support import seeded_damage as damage

DAMAGED_FILES = 1000
FRAMES_AN_HOUR = 1200


def main() -> None:
    with scratch() as folder:
        failures = _damage(folder)
        paths = [*sorted(reference().glob("movies/*")), *_hours(folder)]
        header = ["File", "Frames", "All frames, s", "Last frame, s", "Last frame, MB in Python"]
        report("Opening one frame", header, [_opening(path) for path in paths])
    if failures:
        sys.exit(f"Misread, or harmed by another file: {', '.join(failures)}")


def _damage(folder: Path) -> list[str]:
    outcomes, harmed = damage.run(folder, DAMAGED_FILES)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, outcome in outcomes.items():
        counts[damage.kind_of(name)][outcome] += 1
    counts["All"] = Counter(outcomes.values())
    columns = [damage.RIGHT, damage.NAMED, damage.UNNOTICED, damage.WRONG]
    rows = [[kind, *(found[column] for column in columns)] for kind, found in counts.items()]
    report(f"Seeded damage; {len(harmed)} sound files harmed", ["Format", *columns], rows)
    return [*harmed, *(name for name, outcome in outcomes.items() if outcome == damage.WRONG)]


def _hours(folder: Path) -> list[Path]:
    """Repeat a real minute in the layout of 2024, with noise so that it is as hard to compress."""
    [minute] = reference().glob("aurora/themis-*/*0600*")
    with minute.open("rb") as stream:
        pictures = [frame.pixels for frame in read_frames(minute.name, stream)]
    frames = np.resize(pictures, (FRAMES_AN_HOUR, *pictures[0].shape))
    frames ^= np.random.default_rng(0).integers(0, 64, frames.shape, np.uint16)
    times = [files.DARK_AT_CARIRI + timedelta(seconds=3 * i) for i in range(FRAMES_AN_HOUR)]
    levels = {folder / "2024.cdf": 0, folder / "2024 with gzip inside.cdf": 1}
    for path, level in levels.items():
        path.write_bytes(files.themis_cdf(frames, times, time_last=True, compress=level))
    return list(levels)


def _opening(path: Path) -> list[object]:
    indices: list[int] = []
    with path.open("rb") as stream:

        def open_last() -> None:
            next(read_frames(path.name, stream, indices[-1]))

        all_s = seconds(lambda: indices.extend(f.index for f in read_frames(path.name, stream)))
        last_s = seconds(open_last, repeats=3)
        tracemalloc.start()
        open_last()
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return [path.name, len(indices), f"{all_s:.2f}", f"{last_s:.2f}", round(peak_bytes / 1e6)]


if __name__ == "__main__":
    main()
