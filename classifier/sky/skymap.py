"""Reading the University of Calgary's skymaps, which give the direction of every pixel."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classifier.common.arrays import Array
from classifier.common.errors import InputError
from classifier.sky import lens_fitting
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens, unit_vectors

IDL_SIGNATURE = b"SR"
LOWEST_DEG = 20.0
MOST_RMS_DEG = 1.0
NOT_A_SKYMAP = "This is not a Calgary skymap, which is an IDL .sav file with pixels' directions."


@dataclass(frozen=True)
class Skymap:
    lens: Lens  # the one that comes nearest to the skymap's directions
    size_px: tuple[int, int]  # the height and width of the frames that it is for
    station: str


def read_skymap(path: Path) -> Skymap:
    """Raise InputError if the file is not a skymap, or if no fisheye lens fits it."""
    elevation_deg, azimuth_deg, station = read_directions(path)
    height_px, width_px = elevation_deg.shape
    return Skymap(fitted_lens(elevation_deg, azimuth_deg), (height_px, width_px), station)


def read_directions(path: Path) -> tuple[Array, Array, str]:
    """Return each pixel's elevation and azimuth in degrees, and the station's code."""
    import scipy.io  # slow to import

    with path.open("rb") as stream:
        if stream.read(2) != IDL_SIGNATURE:
            raise InputError(NOT_A_SKYMAP)
    with warnings.catch_warnings(action="ignore"):  # scipy doubts the sizes in every real one
        try:
            record = scipy.io.readsav(str(path))["skymap"][0]
            angles_deg = np.array([record["full_elevation"], record["full_azimuth"]], float)
            station = record["site_uid"].decode().upper()
        except Exception as error:  # scipy raises plain Exception for a damaged file
            raise InputError(NOT_A_SKYMAP) from error
    if angles_deg.ndim != 3:
        raise InputError(NOT_A_SKYMAP)
    return angles_deg[0], angles_deg[1], station


def fitted_lens(elevation_deg: Array, azimuth_deg: Array) -> Lens:
    """Fit a lens to the direction of each pixel. Pixels outside the sky are NaN."""
    rows, columns = np.nonzero((elevation_deg > LOWEST_DEG) & np.isfinite(azimuth_deg))
    if len(rows) < 100:
        raise InputError(NOT_A_SKYMAP)
    some = np.linspace(0, len(rows) - 1, 2000).astype(int)
    rows, columns = rows[some], columns[some]
    points = columns + 0.5 + 1j * (rows + 0.5)
    angles_deg = [90 - elevation_deg[rows, columns], azimuth_deg[rows, columns]]
    rays = unit_vectors(*np.radians(angles_deg).astype(float))
    rough = (_level_lens(rays, points, mirrored) for mirrored in (False, True))
    lens = min(rough, key=lambda lens: float(np.abs(points - lens.project(rays)).mean()))
    for _ in range(6):
        lens, _ = lens_fitting.improved(lens, rays, points - lens.project(rays), lens.px_per_deg)
    rms_deg = np.sqrt(np.mean(np.abs(points - lens.project(rays)) ** 2)) / abs(lens.px_per_deg)
    if not rms_deg < MOST_RMS_DEG:
        raise InputError("The directions in this skymap are not those of a fisheye lens.")
    return lens.with_rim(float(np.sqrt(np.isfinite(elevation_deg).sum() / np.pi)))


def _level_lens(rays: Array, points: Array, mirrored: bool) -> Lens:
    unit = Lens(Disc(0, 0, 1), mirrored=mirrored).project(rays)
    design = np.column_stack([unit, np.ones(len(unit))])
    turn, centre = np.linalg.lstsq(design, points)[0].tolist()
    north_deg = float(np.angle(turn, deg=True))
    return Lens(Disc(centre.real, centre.imag, abs(turn) or 1), 90, north_deg, mirrored)
