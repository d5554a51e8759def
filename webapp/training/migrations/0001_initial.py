from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[("bubbles", "bubbles"), ("aurora", "aurora")], max_length=16
                    ),
                ),
                ("recipe", models.CharField(max_length=40)),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("manifest", models.JSONField()),
                ("starter", models.BooleanField(default=False)),
                ("active", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("active", True)),
                        fields=("task",),
                        name="one_active_model_a_task",
                    )
                ],
            },
        ),
    ]
