from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("training", "0003_suspect_imports")]

    operations = [
        migrations.AddField(
            model_name="modelversion", name="offered", field=models.BooleanField(default=False)
        ),
    ]
