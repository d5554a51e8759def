from webapp.archive.models.cameras import Camera, Geometry, Station
from webapp.archive.models.frames import Frame, KeogramPiece, Prediction, SourceFile
from webapp.archive.models.nights import Event, Night, NightSummary

__all__ = [
    "Camera",
    "Event",
    "Frame",
    "Geometry",
    "KeogramPiece",
    "Night",
    "NightSummary",
    "Prediction",
    "SourceFile",
    "Station",
]
