"""Preparing a new home, or upgrading an older one to this version."""

import logging

from django.conf import settings
from django.core.management import call_command
from filelock import FileLock

from classifier.readers.stations import known_stations
from webapp.archive.models import SourceFile, Station
from webapp.maintenance import restoring
from webapp.storage import strays
from webapp.storage.home import SET_UP_LOCK
from webapp.storage.permissions import make_private
from webapp.training.registry import register_starters

log = logging.getLogger(__name__)


def set_up() -> None:
    # `up` and `import` may start at the same moment.
    with FileLock(settings.HOME / SET_UP_LOCK):
        restoring.check_finished()
        call_command("migrate", verbosity=0, interactive=False)
        add_known_stations()
        register_starters()
        # The home may be a folder that was already there, and that other users can enter.
        make_private(settings.HOME / "files", *settings.HOME.glob("nightglow.sqlite3*"))
    # Listing a large archive's files takes minutes, so that is left to `doctor` and `backup`.
    if not SourceFile.objects.exists() and strays.check():
        log.error(strays.ALARM)


def add_known_stations() -> None:
    """Add the built-in stations. Any that exist may have been edited, and are left alone."""
    stations = [Station(**vars(station)) for station in known_stations().values()]
    Station.objects.bulk_create(stations, ignore_conflicts=True)
