"""What a person does on the pages."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def audit(page):
    """At desktop and phone width. SCREENSHOTS names a folder for a picture of each."""
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_load_state("load")
        if folder := os.environ.get("SCREENSHOTS"):
            name = page.url.partition("#")[0].split("/", 3)[3].replace("/", "-")[:60]
            page.screenshot(path=Path(folder, f"{name}{width}.png"), full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        violations = Axe().run(page).response["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"])
            for v in violations
            if v["impact"] in ("serious", "critical")
        ]
        assert not serious, page.url


def drag_over(page, start, end):
    """From one share of the time axis to another."""
    page.locator("#timeline").scroll_into_view_if_needed()
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + 60, steps=4)
    page.mouse.up()


def press_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def wait_for_outcome(page):
    expect(page.locator("#outcome")).to_be_visible(timeout=180_000)
    return page.locator("#outcome").inner_text()


def choose_folder(page, folder):
    page.locator("#folder").set_input_files(folder)
    return wait_for_outcome(page)


def drop(page, *paths):
    """A real drag from outside the browser, which script-made events cannot imitate."""
    session = page.context.new_cdp_session(page)
    box = page.locator("#drop").bounding_box()
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send(
            "Input.dispatchDragEvent",
            {"type": kind, "x": box["x"] + 20, "y": box["y"] + 20, "data": data},
        )
    return wait_for_outcome(page)


def night_links(page):
    return page.locator("table.nights .date").all_inner_texts()


def open_night(page, date):
    page.get_by_role("link", name=date).click()
    page.wait_for_url("**/nights/*/")


def frame_counts(page, table):
    rows = (row.split() for row in page.locator(f"#{table} tbody tr").all_inner_texts())
    return {name: int(count) for name, count, *_ in rows if int(count)}


def occurrence_percent(page):
    return float(page.locator("#occurrence").inner_text().strip("<>%"))
