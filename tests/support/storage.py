"""Harming stored files, and running the sweeper's removal at once."""

import io
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from webapp.storage import blobs, references, retention
from webapp.storage.models import Release


def collect():
    Release.objects.update(at=timezone.now() - timedelta(minutes=1))
    while retention.collect():
        pass


def in_use():
    return {sha256 for sha256, _ in references.all_in_use()}


def with_a_bit_flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 0x40]) + data[middle + 1 :]


def rot(sha256):
    default_storage.save(
        blobs.name_of(sha256), io.BytesIO(with_a_bit_flipped(blobs.read_bytes(sha256)))
    )


def lose(sha256):
    default_storage.delete(blobs.name_of(sha256))
