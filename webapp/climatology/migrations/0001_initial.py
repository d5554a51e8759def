import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import webapp.climatology.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.SlugField(default=webapp.climatology.models.new_key, unique=True)),
                ("title", models.CharField(max_length=200)),
                ("query", models.JSONField()),
                ("published", models.BooleanField(default=False)),
                ("withdrawn", models.BooleanField(default=False)),
                ("frozen_at", models.DateTimeField(null=True)),
                ("embargo_until", models.DateField(null=True)),
                ("files", models.JSONField(default=dict)),
                ("nights", models.JSONField(default=list)),
                ("simulated", models.BooleanField(default=False)),
                ("acknowledgement", models.TextField(blank=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
    ]
