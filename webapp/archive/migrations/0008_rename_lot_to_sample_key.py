from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("archive", "0007_correct_orientations")]

    operations = [migrations.RenameField("frame", "lot", "sample_key")]
