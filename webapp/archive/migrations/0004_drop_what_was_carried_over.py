from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("archive", "0003_carry_over")]
    operations = [
        migrations.RemoveField(model_name="camera", name="bridge_min"),
        migrations.RemoveField(model_name="camera", name="clock_zone"),
        migrations.RemoveField(model_name="camera", name="moon_lit_fraction"),
        migrations.RemoveField(model_name="camera", name="nominal_cadence_s"),
        migrations.RemoveField(model_name="camera", name="shortest_event_min"),
        migrations.RemoveField(model_name="camera", name="twilight_sun_altitude_deg"),
        migrations.RemoveField(model_name="night", name="owner"),
        migrations.DeleteModel(name="Geometry"),
        migrations.DeleteModel(name="KeogramPiece"),
    ]
