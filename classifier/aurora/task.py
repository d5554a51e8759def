"""The task of classifying aurora."""

from classifier.tasks import Task, Thresholds

AURORA = Task(
    name="aurora",
    subject="aurora",
    classes=("arc", "diffuse", "discrete", "cloudy", "moon", "no-aurora"),
    event_classes=frozenset({"arc", "diffuse", "discrete"}),
    cloud_classes=frozenset({"cloudy"}),
    moon_classes=frozenset({"moon"}),
    thresholds=Thresholds(
        twilight_sun_altitude_deg=-12.0,
        moon_lit_fraction=None,
        bridge_min=3.0,
        shortest_event_min=1.0,
        longest_cadence_min=10.0,
    ),
    layer_height_km=110.0,
    drifts=False,
    magnetic_time=True,
)
