from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("keeping", "0003_retry_failed_nights")]

    operations = [
        migrations.CreateModel(
            name="StrayCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("found", models.BooleanField()),
            ],
        ),
    ]
