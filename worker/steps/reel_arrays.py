"""Loading what the classifying jobs measured in each frame."""

from collections import defaultdict

import safetensors.numpy

from classifier.common.arrays import Array
from webapp.archive.models import Night
from webapp.storage import blobs


def reel_arrays(night: Night) -> dict[str, dict[int, Array]]:
    """Return the night's "cuts", "condition" and "starlight", each by the frame's id."""
    by_name: dict[str, dict[int, Array]] = defaultdict(dict)
    for reel in night.reels.order_by("pk"):
        arrays = safetensors.numpy.load(blobs.read_bytes(reel.cuts))
        frame_ids = arrays.pop("frame_ids").tolist()
        for name, rows in arrays.items():
            by_name[name].update(zip(frame_ids, rows, strict=True))
    return by_name
