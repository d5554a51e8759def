"""What a person does on the pages."""

from playwright.sync_api import expect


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
    return page.locator("table.nights a").all_inner_texts()


def open_night(page, date):
    page.get_by_role("link", name=date).click()
    page.wait_for_url("**/nights/*/")


def frame_counts(page, table):
    rows = (row.split() for row in page.locator(f"#{table} tbody tr").all_inner_texts())
    return {name: int(count) for name, count, *_ in rows if int(count)}


def occurrence_percent(page):
    return float(page.locator("#occurrence").inner_text().strip("<>%"))
