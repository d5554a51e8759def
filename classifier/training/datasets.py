"""Labelled frames, left on disk until they are needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from classifier.arrays import Array, stack_on_disk
from classifier.readers import RawFrame, UnreadableFileError, read_frames
from classifier.sky.disc import Disc
from classifier.sky.disc_finding import find_disc
from classifier.tasks import Task
from classifier.training.label_tables import DataError

BATCH_FRAMES = 64


@dataclass(frozen=True)
class LabelledFrame:
    path: Path
    classes: frozenset[str]  # it is one of these
    night: str  # frames of one night are never split
    index: int = 0  # in its file

    @property
    def label(self) -> str:
        return " or ".join(sorted(self.classes))

    def read(self) -> RawFrame:
        try:
            with self.path.open("rb") as stream:
                return next(islice(read_frames(self.path.name, stream), self.index, None))
        except StopIteration:
            raise DataError(f"{self.path} has no frame {self.index}") from None
        except (UnreadableFileError, OSError) as error:
            raise DataError(f"{self.path}: {error}") from error


@dataclass(frozen=True)
class DataSet:
    task: Task
    frames: Sequence[LabelledFrame]
    credit: str = ""
    grouping: str = "night"  # what a frame's `night` really is
    published_tests: Sequence[frozenset[Path]] = ()  # the test frames of its authors' splits

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, chosen: Array) -> "DataSet":
        """By a mask or by indices."""
        return replace(self, frames=[self.frames[i] for i in np.arange(len(self))[chosen]])

    @property
    def nights(self) -> Array:
        return np.array([frame.night for frame in self.frames])

    @property
    def allowed(self) -> Array:
        """(N, classes): True for the classes that each frame may be."""
        return np.array([[name in f.classes for name in self.task.classes] for f in self.frames])

    @property
    def labels(self) -> Array:
        """For methods that need one class a frame."""
        if vague := next((frame for frame in self.frames if len(frame.classes) > 1), None):
            raise DataError(f"This needs one class a frame, and {vague.path} is {vague.label}")
        return np.array([frame.label for frame in self.frames])

    def stack(
        self,
        prepare: Callable[[Array, Disc], Array],
        then: Callable[[Array], Array] = lambda batch: batch,
    ) -> Array:
        """`prepare` for each frame and `then` for each batch, into a temporary memory map."""
        return stack_on_disk(map(then, self._batches(prepare)))

    def _batches(self, prepare: Callable[[Array, Disc], Array]) -> Iterator[Array]:
        for start in range(0, len(self), BATCH_FRAMES):
            pictures = (frame.read().pixels for frame in self.frames[start : start + BATCH_FRAMES])
            yield np.stack([prepare(pixels, find_disc([pixels])) for pixels in pictures])
