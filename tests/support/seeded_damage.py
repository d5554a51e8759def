"""Damages files of every format from a seed, scans them together, and judges each outcome."""

import bz2
import gzip
import hashlib
import lzma
from collections import Counter, defaultdict
from datetime import timedelta
from functools import cache
from itertools import cycle, islice

import numpy as np

from classifier.pipeline.answers import Answers
from classifier.pipeline.local_files import unpacked_files
from classifier.pipeline.scan import scan
from tests.support import files
from tests.support.archives.make import FOLDER

RIGHT, NAMED = "read right", "named"
# What only a checksum could have shown: a changed value, with every frame still in its place.
UNNOTICED, WRONG = "changed unnoticed", "wrong"
HAVE_CHECKSUMS = ("pgm.gz", "pgm.bz2", "pgm.xz", "tar.xz", "zip", "deflate64.zip", "7z", "png")


@cache
def samples():
    stack = np.stack([np.roll(files.sky(), i) for i in range(6)])
    times = [files.DARK_AT_CARIRI + timedelta(seconds=3 * i) for i in range(6)]
    shallow = (stack * (255 / stack.max())).astype(np.uint8)
    pgms = {f"{i}.pgm": files.pgm(stack[i], times[i]) for i in range(6)}
    minute = b"".join(pgms.values())
    return {
        "tif": files.tiff(stack, compression="lzw"),
        "png": files.png(stack[0]),
        "jpg": files.jpeg(shallow[0]),
        "pgm": minute,
        "fits": files.fits(stack, DATE_OBS="2024-03-10T00:00:00"),
        "bayer.fits": files.fits(stack[0], BAYERPAT="RGGB"),
        "h5": files.trex(np.moveaxis(stack, 0, -1), times),
        "cdf": files.themis_cdf(stack, times),
        "2024.cdf": files.themis_cdf(stack, times, time_last=True, compress=6),
        "mp4": files.movie(shallow, muxing={"movflags": "faststart"}),
        "mov": files.movie(shallow, "mov", "mjpeg", "yuvj420p"),
        "avi": files.movie(shallow, "avi", "mpeg4"),
        "gif": files.gif(shallow),
        "pgm.gz": gzip.compress(minute, mtime=0),
        "pgm.bz2": bz2.compress(minute),
        "pgm.xz": lzma.compress(minute, preset=0),
        "tar.xz": lzma.compress(files.tarred(pgms), preset=0),
        "zip": files.zipped(pgms),
        "deflate64.zip": (FOLDER / "deflate64.zip").read_bytes(),
        "7z": (FOLDER / "solid.7z").read_bytes(),
    }


def damaged(data, how, rng):
    """Half of the damage falls near the two ends of a file, where its structure is described."""
    data, edge = bytearray(data), min(600, len(data) // 2)
    place = int(rng.integers(len(data)) if rng.random() < 0.5 else rng.integers(-edge, edge))
    place %= len(data)
    length = min(int(rng.integers(1, 512)), len(data) - place)
    if how == "a flipped bit":
        data[place] ^= 1 << int(rng.integers(8))
    elif how == "cut off":
        del data[place:]
    elif how == "bytes lost":
        del data[place : place + length]
    else:
        data[place : place + length] = bytes(length) if how == "zeros" else rng.bytes(length)
    return bytes(data)


DAMAGES = ("a flipped bit", "cut off", "zeros", "random bytes", "bytes lost")


class Complaints:
    def __init__(self):
        self.subjects = []

    def problem(self, subject, reason):
        self.subjects.append(str(subject))

    def note(self, message):
        self.subjects.append(message)


def run(folder, count, seed=0):
    """Return the outcome of each damaged file by its name, and the sound files that suffered."""
    rng, cases = np.random.default_rng(seed), [(k, how) for how in DAMAGES for k in samples()]
    sound = {f"sound.{kind}": data for kind, data in samples().items()}
    bad = {
        f"{number} {how}.{kind}": damaged(samples()[kind], how, rng)
        for number, (kind, how) in enumerate(islice(cycle(cases), count))
    }
    alone, _ = _scanned(folder / "alone", sound)
    frames, named = _scanned(folder / "together", sound | bad)
    outcomes = {
        name: _judged(name, bad[name], frames[name], alone[f"sound.{kind_of(name)}"], name in named)
        for name in bad
    }
    return outcomes, [name for name in sound if not alone[name] or frames[name] != alone[name]]


def kind_of(name):
    return name.partition(".")[2]


def _scanned(folder, contents):
    """Return each file's frames, and the files that were named. Each has a folder of its own."""
    files.write_folder(folder, {f"{name}/{name}": data for name, data in contents.items()})
    (scratch := folder.with_suffix(".scratch")).mkdir()
    frames, report = defaultdict(list), Complaints()

    def keep(file, frame):
        digest = hashlib.sha256(frame.pixels.tobytes()).digest()
        frames[file.name.split("/")[0]].append((frame.index, frame.time, digest))

    paths = [folder / name / name for name in contents]
    scan(unpacked_files(paths, scratch, report), Answers(), report, keep)
    subjects = (s.removeprefix(f"{folder}/") for s in report.subjects if ".log" not in s)
    return frames, {subject.split("/")[0] for subject in subjects}


def _judged(name, data, frames, right, named):
    kind = kind_of(name)
    # A gzip whose end was overwritten has lost its checksum, and looks like one that was cut off.
    checked = kind in HAVE_CHECKSUMS and (kind != "pgm.gz" or data[-8:] == samples()[kind][-8:])
    if not set(frames) <= set(right) and (checked or "cut off" in name):
        return WRONG
    if named:
        return NAMED
    if Counter(frames) == Counter(right):
        return RIGHT
    return UNNOTICED if len(frames) == len(right) else WRONG
