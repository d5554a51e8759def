"""Bringing a home, empty or older, up to this version."""

from django.conf import settings
from django.core.management import call_command
from filelock import FileLock

from classifier.readers.stations import known_stations
from webapp.archive.models import Station
from webapp.training.registry import register_starters


def set_up() -> None:
    # `up` and `import` may start at the same moment.
    with FileLock(settings.HOME / "set-up.lock"):
        call_command("migrate", verbosity=0, interactive=False)
        add_known_stations()
        register_starters()


def add_known_stations() -> None:
    """Those already there may have been edited, and are left alone."""
    stations = [Station(**vars(station)) for station in known_stations().values()]
    Station.objects.bulk_create(stations, ignore_conflicts=True)
