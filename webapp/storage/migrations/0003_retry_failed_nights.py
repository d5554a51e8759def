"""A night that failed over a lost reel or a damaged starter can now mend itself."""

from typing import Any

from django.db import migrations
from django.db.models import F


def retry(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    jobs.filter(state="failed", kind__in=["classify", "summarize"]).update(
        state="pending", attempt_limit=F("attempts") + 3, published_at=None
    )


class Migration(migrations.Migration):
    dependencies = [("keeping", "0002_backup"), ("jobs", "0002_review_and_sharing")]

    operations = [migrations.RunPython(retry, migrations.RunPython.noop)]
