"""The built-in list of the stations of THEMIS, REGO, TREx, DASC, Embrace and MANGO.

PINA and RABB are as asilib lists them. DASC's files state their own place, so five of its stations
are listed only by their village: FYU and KAK as THEMIS and REGO give it, EAA and VEE at the
airfields of those codes (from airportsdata), and TOO at Toolik Field Station.
"""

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
