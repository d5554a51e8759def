"""Whether the sky could be seen, which is separate from what was in it."""

from enum import StrEnum

from classifier.sky.ephemeris import SunAndMoon
from classifier.tasks import Task, Thresholds


class Sky(StrEnum):
    USABLE = "usable"
    TWILIGHT = "twilight"
    MOON = "moon"
    CLOUD = "cloud"
    CORRUPT = "corrupt"


def sky_state(
    label: str,
    corrupt: bool,
    heavens: SunAndMoon,
    thresholds: Thresholds,
    task: Task,
    cloud_cover: float | None = None,
    moonlit: bool = False,
) -> Sky:
    """Return a frame's sky state.

    It is the first that applies of corrupt, twilight, moon and cloud, and otherwise usable.
    The label says whether there is cloud only where `cloud_cover` is not known. A frame that
    is `moonlit` counts as if it had one of the task's Moon classes.
    """
    if corrupt:
        return Sky.CORRUPT
    if heavens.sun_altitude_deg > thresholds.twilight_sun_altitude_deg:
        return Sky.TWILIGHT
    lit_limit = thresholds.moon_lit_fraction
    too_bright = lit_limit is not None and heavens.moon_lit_fraction > lit_limit
    if moonlit or label in task.moon_classes or (too_bright and heavens.moon_altitude_deg > 0):
        return Sky.MOON
    if cloud_cover is None:
        return Sky.CLOUD if label in task.cloud_classes else Sky.USABLE
    return Sky.CLOUD if cloud_cover > thresholds.cloud_cover_limit else Sky.USABLE
