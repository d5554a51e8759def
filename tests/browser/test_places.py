"""A wrong longitude is corrected from the camera's page."""

from playwright.sync_api import expect

from tests.support import pages
from tests.support.files import embrace_night, write_folder


def test_a_night_follows_its_stations_coordinates(page, tmp_path):
    pages.choose_folder(page, write_folder(tmp_path, embrace_night(["event"] * 3)))
    pages.open_night(page, "2024-03-09")
    night_url = page.url
    page.get_by_role("link", name="Camera set-up").click()
    page.get_by_role("link", name="correct the coordinates").click()
    page.get_by_label("Latitude", exact=True).fill("42")
    page.get_by_label("Longitude").fill("-40")
    page.get_by_label("Look for").select_option("bubbles")
    pages.audit(page)
    pages.press_button(page, "Correct the coordinates")
    expect(page.get_by_text("1 night will be processed again")).to_be_visible()
    pages.audit(page)
    page.goto(night_url)
    expect(page.get_by_text("42.00° N, 40.00° W")).to_be_visible()
