"""Keeping training frames, which may be private, out of a model file that is passed on."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from classifier.bubbles.examples import pack_thumbnails, unpack_thumbnails
from classifier.models import model_file

MADE_OF_FRAMES = (
    "A 2DPCA model of pixels is made of its training frames, and whoever has its file can redraw "
    "them. To pass it on all the same, choose Download with training pictures on its page."
)


def is_made_of_frames(settings: Mapping[str, Any]) -> bool:
    """Whether a model with these settings votes among compressed copies of its training frames.

    The learned view keeps only averages of a network's features, over rings of the sky.
    """
    return bool(settings.get("view", "learned") != "learned")


def without_pictures(data: bytes) -> bytes:
    """A model file that gives the same answers as this one and holds no picture of a frame.

    If that takes a new file, its manifest has the hash of the original, which predictions name.
    Raises ModelFileError for a model that cannot work without its frames.
    """
    manifest, weights = model_file.unpack(data)
    if is_made_of_frames(manifest.settings):
        raise model_file.ModelFileError(MADE_OF_FRAMES)
    if not unpack_thumbnails(weights):
        return data
    options = manifest.options | {"copy_of_sha256": hashlib.sha256(data).hexdigest()}
    return model_file.pack(replace(manifest, options=options), weights | pack_thumbnails([]))
