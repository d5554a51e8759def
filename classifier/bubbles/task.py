"""The task of finding equatorial plasma bubbles."""

from classifier.tasks import Task, Thresholds

BUBBLES = Task(
    name="bubbles",
    subject="plasma bubbles",
    classes=("event", "empty", "cloudy"),
    event_classes=frozenset({"event"}),
    cloud_classes=frozenset({"cloudy"}),
    moon_classes=frozenset(),
    thresholds=Thresholds(
        twilight_sun_altitude_deg=-18.0,
        moon_lit_fraction=0.25,
        bridge_min=15.0,
        shortest_event_min=10.0,
        longest_cadence_min=30.0,
    ),
    layer_height_km=250.0,
    drifts=True,
    magnetic_time=False,
)
