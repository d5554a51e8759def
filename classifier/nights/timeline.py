"""The times, labels and sky states of one camera's frames."""

from dataclasses import dataclass

from classifier.common.arrays import Array
from classifier.nights.sky_state import Sky


@dataclass(frozen=True)
class Timeline:
    """One camera's frames in time order, as parallel arrays."""

    times_s: Array  # Unix time
    covered_s: Array
    labels: Array
    skies: Array

    @property
    def ends_s(self) -> Array:
        ends_s: Array = self.times_s + self.covered_s
        return ends_s

    @property
    def usable(self) -> Array:
        usable: Array = self.skies == Sky.USABLE.value
        return usable

    @property
    def samples(self) -> Array:
        """Mark the frames that are too far from any other to cover time."""
        samples: Array = self.covered_s == 0
        return samples

    @property
    def watched(self) -> Array:
        """Mark the usable frames that cover time. Only those can be part of an event."""
        watched: Array = self.usable & ~self.samples
        return watched

    def __getitem__(self, frames: Array | slice) -> "Timeline":
        return Timeline(
            self.times_s[frames], self.covered_s[frames], self.labels[frames], self.skies[frames]
        )
