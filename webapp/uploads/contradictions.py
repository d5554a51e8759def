"""Set-ups and skymaps that the stars contradict."""

from dataclasses import dataclass, replace
from datetime import date

from classifier.pipeline.geometry import Compass, geometry_of
from classifier.sky.lens import Lens
from webapp.archive.models import Camera, Night, Setup
from webapp.uploads.setup_nights import nights_under


@dataclass(frozen=True)
class Contradiction:
    setup: Setup
    night: Night  # the latest, if there are several
    given: Compass
    stars: Lens
    nights: int = 1
    since: date | None = None


def contradiction_on(night: Night) -> Contradiction | None:
    if not (hasattr(night, "survey") and night.survey.contradicted):
        return None
    # The set-up may have been mended since the survey, so it is judged as it is now.
    setup, disc, calibration = night.setup(), night.survey.findings.disc, night.geometry.calibration
    optics = setup.optics(night.height_px, night.width_px)
    given = geometry_of(optics.disc or disc, optics, calibration).compass
    stars = geometry_of(disc, replace(optics, north_deg=None, skymap=None), calibration).lens
    if given and given.contradicted and stars:
        return Contradiction(setup, night, given, stars)
    return None


def contradictions_of(camera: Camera) -> list[Contradiction]:
    """Return one for each of the camera's set-ups that is contradicted on any night."""
    found = []
    for setup in camera.setups.exclude(north_deg=None, skymap_json__isnull=True):
        nights = nights_under(setup).filter(survey__contradicted=True).order_by("date")
        dates = list(nights.values_list("date", flat=True))
        if dates and (night := nights.last()) and (latest := contradiction_on(night)):
            found.append(replace(latest, nights=len(dates), since=dates[0]))
    return found
