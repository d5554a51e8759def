"""The built-in list of the stations of THEMIS, REGO, DASC, Embrace and MANGO."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class KnownStation:
    code: str
    name: str
    latitude_deg: float
    longitude_deg: float  # east positive


@cache
def known_stations() -> dict[str, KnownStation]:
    lines = Path(__file__).with_name("stations.csv").read_text(encoding="utf-8").splitlines()
    return {
        code: KnownStation(code, name, float(latitude), float(longitude))
        for code, name, latitude, longitude in csv.reader(lines[1:])
    }
