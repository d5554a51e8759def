"""This is apart from the last, since PostgreSQL cannot alter a table that it has just updated."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("archive", "0014_faults")]
    operations = [migrations.RemoveField("frame", "corrupt")]
