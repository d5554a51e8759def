from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0004_drop_what_was_carried_over"),
        ("training", "0002_review_and_sharing"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SuspectImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)),
                ("made_at", models.DateTimeField()),
                ("cleared_frames", models.ManyToManyField("archive.frame", related_name="+")),
            ],
        ),
    ]
