"""Which nights a set-up applies to."""

from datetime import date

from django.db.models import QuerySet

from webapp.archive.models import Night, Setup


def nights_under(setup: Setup) -> QuerySet[Night]:
    later = setup.camera.setups.filter(valid_from__gt=setup.valid_from).first()
    return setup.camera.nights.filter(
        date__gte=setup.valid_from, date__lt=later.valid_from if later else date.max
    )
