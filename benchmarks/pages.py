"""Whether pages stay quick as an archive grows tenfold."""

import statistics
import time
from pathlib import Path

from django.db import connection
from django.test import Client

from benchmarks.tools import report, scratch, start_django

FRAMES_A_NIGHT = 1000
PAGES = {
    "Gallery": "/",
    "Archive": "/archive/",
    "Archive, searching frames": "/archive/?label=event&min_confidence=0.9&show=frames",
    "Calendar": "/stations/SIM-0/",
    "Night": "/nights/1/",
    "Climatology": "/climatology/?simulated=on",
}


def milliseconds(url: str, databases: list[Path]) -> list[float]:
    """Measure a page's processor time on each database, in turns because machine speed drifts."""
    client = Client(headers={"Host": "localhost"})
    times_s: dict[Path, list[float]] = {database: [] for database in databases}
    for database in databases * 5:
        connection.close()
        connection.settings_dict["NAME"] = database
        if client.get(url).status_code != 200:
            raise RuntimeError(f"{url} does not open")
        for _ in range(5):
            started_s = time.thread_time()
            client.get(url)
            times_s[database].append(time.thread_time() - started_s)
    return [1000 * statistics.median(own) for own in times_s.values()]


def main() -> None:
    with scratch() as home:
        start_django(home)
        from benchmarks.large_archive import add_nights

        small, large = home / "small.sqlite3", home / "nightglow.sqlite3"
        add_nights(range(200), FRAMES_A_NIGHT)
        connection.cursor().execute("VACUUM INTO %s", [str(small)])
        add_nights(range(200, 2000), FRAMES_A_NIGHT)
        times = {name: milliseconds(url, [small, large]) for name, url in PAGES.items()}
    rows = ((name, f"{a:.0f} ms", f"{b:.0f} ms", f"{b / a:.1f}") for name, (a, b) in times.items())
    report("Pages, on simulated rows", ["Page", "200 nights", "2,000 nights", "Ratio"], rows)


if __name__ == "__main__":
    main()
