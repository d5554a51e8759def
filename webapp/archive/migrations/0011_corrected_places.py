from typing import Any

from django.db import migrations, models


def find_vacated(apps: Any, schema_editor: Any) -> None:
    """Until now, deleting a camera left its station's wrong coordinates in place."""
    apps.get_model("archive", "Station").objects.filter(cameras=None).update(vacated=True)


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0010_stars"),
    ]

    operations = [
        migrations.AddField(
            model_name="camera",
            name="wrong_places",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="station",
            name="vacated",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="station",
            name="wrong_places",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.RunPython(find_vacated, migrations.RunPython.noop),
    ]
