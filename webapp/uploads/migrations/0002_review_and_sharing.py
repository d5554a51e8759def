import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0002_review_and_sharing"),
        ("uploads", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="upload",
            name="data_set",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="upload",
            name="feed",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="upload",
            name="file_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="upload",
            name="stored_bytes",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="upload",
            name="unpacked_bytes",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="archive",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="members",
                to="uploads.uploadedfile",
            ),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="cadence_s",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="charged_bytes",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="frame_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="name",
            field=models.CharField(db_index=True, default="", max_length=600),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="night",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="files",
                to="archive.night",
            ),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="readings",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="stamp",
            field=models.CharField(blank=True, max_length=50),
        ),
        migrations.AddField(
            model_name="uploadedfile",
            name="start_clock",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AlterField(
            model_name="uploadedfile",
            name="source",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="archive.sourcefile"
            ),
        ),
        migrations.AlterField(
            model_name="uploadedfile",
            name="state",
            field=models.CharField(
                choices=[
                    ("added", "added"),
                    ("duplicate", "already in the archive"),
                    ("unpacked", "unpacked"),
                    ("waiting", "waiting to be read"),
                    ("unknown", "from an unknown camera"),
                    ("undated", "without a time"),
                    ("set aside", "set aside"),
                    ("problem", "with a problem"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
    ]
