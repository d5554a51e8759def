from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("keeping", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Backup",
            fields=[("token", models.CharField(max_length=32, primary_key=True, serialize=False))],
        ),
    ]
