"""Commands that print the archive's tables."""

import sys
from argparse import Namespace

from webapp.archive.exports import TABLES
from webapp.archive.models import Night
from webapp.tables import write_csv
from webapp.training import registry
from webapp.training.models import ModelVersion


def export(options: Namespace) -> int:
    nights = Night.objects.filter(camera__station__simulated=options.simulated)
    if waiting := nights.unsettled().count():
        print(
            f"Still being processed, so missing or out of date here: {waiting} night(s).",
            file=sys.stderr,
        )
    write_csv(TABLES[options.table](nights), sys.stdout)
    return 0


def models(options: Namespace) -> int:
    if options.activate is not None:
        version = ModelVersion.objects.filter(pk=options.activate).first()
        if version is None:
            print(f"There is no model {options.activate}.", file=sys.stderr)
            return 1
        registry.activate(version)
    columns = ("id", "task", "recipe", "active", "starter", "sha256")
    write_csv([columns, *ModelVersion.objects.order_by("pk").values_list(*columns)], sys.stdout)
    return 0
