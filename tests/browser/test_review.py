from playwright.sync_api import expect

from tests.support import pages
from tests.support.files import embrace_night, write_folder


def open_night(page, folder, labels, station):
    pages.choose_folder(
        page, write_folder(folder, embrace_night(labels, prefix=f"O6_{station}", cadence_min=1))
    )
    pages.open_night(page, "2024-03-09")


def test_a_hundred_frames_take_a_drag_and_a_key(page, tmp_path):
    open_night(page, tmp_path, ["empty"] * 125, "CA")
    pages.drag_over(page, 0.1, 0.1 + 99 / 125)
    page.keyboard.press("1")
    expect(page.locator("#label-status")).to_have_text("Saved: 100 frames, event.")
    expect(page.locator("#occurrence")).to_have_text("80%")
    expect(page.locator("#reviewed")).to_have_text("80%")
    page.keyboard.press("z")
    expect(page.locator("#occurrence")).to_have_text("0%")


def test_stepping_and_the_grid(page, tmp_path):
    open_night(page, tmp_path, ["empty"] * 10, "CP")
    pages.drag_over(page, 0.01, 0.01)
    page.keyboard.type("31u2")
    expect(page.locator("#frame-time")).to_contain_text("00:04:00")
    page.get_by_text("Thumbnails").click()
    tiles = page.locator("#grid button")
    tiles.nth(6).click()
    tiles.nth(8).click(modifiers=["Shift"])
    page.keyboard.press("3")
    captions = [
        "cloudy ✓",
        "event ✓",
        "empty",
        "empty ✓",
        "empty",
        "empty",
        *["cloudy ✓"] * 3,
        "empty",
    ]
    expect(tiles).to_have_text(captions)
    pages.audit(page)
    tiles.nth(2).click()
    expect(page.locator("#frame-confidence")).to_contain_text("marked unsure")


def test_the_queue_measures_the_model(page, tmp_path):
    open_night(page, tmp_path, ["empty"] * 10, "BJL")
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("link", name="BJL embrace").click()
    expect(page.locator("#frame")).to_have_attribute(
        "data-frame", page.locator("#grid button").first.get_attribute("data-frame")
    )
    page.keyboard.type("2" * 8 + "1u")
    expect(page.locator("#more")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#accuracy")).to_contain_text("89% (57% to 98%)")
    expect(page.locator("#accuracy")).to_contain_text("8 of 9 drawn at random, besides 1")
