"""Whether pages stay quick as an archive grows tenfold."""

from functools import partial

from benchmarks.tools import report, scratch, seconds, start_django

FRAMES_A_NIGHT = 1000
PAGES = {
    "Gallery": "/",
    "Archive": "/archive/",
    "Archive, searching frames": "/archive/?label=event&min_confidence=0.9&show=frames",
    "Calendar": "/stations/SIM-0/",
    "Night": "/nights/1/",
    "Climatology": "/climatology/?simulated=on",
}


def milliseconds(url: str) -> float:
    from django.test import Client

    client = Client(headers={"Host": "localhost"})
    if client.get(url).status_code != 200:
        raise RuntimeError(f"{url} does not open")
    return 1000 * seconds(partial(client.get, url), repeats=25)


def main() -> None:
    with scratch() as home:
        start_django(home)
        from benchmarks.large_archive import add_nights

        times = []
        for numbers in (range(200), range(200, 2000)):
            add_nights(numbers, FRAMES_A_NIGHT)
            times.append([milliseconds(url) for url in PAGES.values()])
        add_nights(range(2000, 2001), 12_000)
        rows = [
            (name, f"{few:.0f} ms", f"{many:.0f} ms", f"{many / few:.2f}")
            for name, few, many in zip(PAGES, *times, strict=True)
        ]
        rows.append(("Night of 12,000 frames", "", f"{milliseconds('/nights/2001/'):.0f} ms", ""))
    report("Pages, on simulated rows", ["Page", "200 nights", "2,000 nights", "Ratio"], rows)


if __name__ == "__main__":
    main()
