from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("climatology", "0003_link_stored_snapshots")]
    operations = [
        migrations.RemoveField("snapshot", "embargo_until"),
        migrations.RemoveField("snapshot", "nights"),
    ]
