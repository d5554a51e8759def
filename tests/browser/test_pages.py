from playwright.sync_api import expect

from tests.support import pages
from tests.support.files import embrace_night, write_folder


def shows_picture(page, name):
    page.wait_for_function(
        "([img, name]) => img.src.endsWith(name) && img.complete && img.naturalWidth === 128",
        arg=[page.locator("#frame").element_handle(), name],
    )


def test_from_upload_to_the_public_gallery(page, browser, site, tmp_path):
    files = embrace_night(["empty"] * 5 + ["event"] * 5) | {"deeper/cut.tif": b"II*\0"}
    assert (
        pages.drop(page, write_folder(tmp_path / "night", files))
        == "10 files added; 1 file with a problem."
    )
    expect(page.locator("#problems")).to_contain_text("night/deeper/cut.tif: the TIFF file is")
    pages.open_night(page, "2024-03-09")
    assert pages.occurrence_percent(page) == 50
    expect(page.locator("#first-seen")).to_have_text("00:30")

    shows_picture(page, "equalized.jpeg")
    width_px = page.locator("#timeline").bounding_box()["width"]
    page.locator("#timeline").click(position={"x": 0.45 * width_px, "y": 60})
    expect(page.locator(".caption")).to_contain_text("00:24:00 UT empty")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".caption")).to_contain_text("00:30:00 UT event")
    page.get_by_label("Raw").check()
    shows_picture(page, "raw.jpeg")

    with browser.new_context(base_url=site.url, viewport={"width": 390, "height": 800}) as phone:
        visitor = phone.new_page()
        assert visitor.goto(page.url).status == 404
        page.get_by_role("button", name="Publish").click()
        expect(page.get_by_role("button", name="Make private")).to_be_visible()
        visitor.goto("/")
        visitor.get_by_role("link", name="Plasma bubbles in 50% of 1.00 h").click()
        shows_picture(visitor, "equalized.jpeg")
        assert visitor.evaluate("document.documentElement.scrollWidth") == 390


def test_a_lost_connection_shows_progress_and_can_be_made_good(page, tmp_path):
    folder = write_folder(tmp_path / "night", embrace_night(["empty"] * 3, prefix="O6_BJL"))
    page.route(lambda url: "_000600" in url, lambda route: route.abort())
    page.locator("#folder").set_input_files(folder)
    expect(page.locator("#trouble")).to_contain_text("_000600.tif: the connection was lost")
    expect(page.locator("#sent-text")).to_contain_text("2 of 3 files")
    page.unroute_all()
    page.get_by_role("button", name="Try these again").click()
    assert pages.wait_for_outcome(page) == "3 files added."


def test_a_verdict_is_explained(page, tmp_path):
    pages.drop(
        page, write_folder(tmp_path / "night", embrace_night(["event"] * 3, prefix="O6_STR"))
    )
    pages.open_night(page, "2024-03-09")
    page.keyboard.press("ArrowRight")
    page.get_by_role("link", name="Why this label?").click()
    expect(page.locator("h1")).to_contain_text("00:12:00 UT")
    expect(page.locator("#neighbours figcaption")).to_contain_text(["event"] * 3)
    expect(page.locator("#contributions")).to_contain_text("for event")
    page.wait_for_function(
        "[...document.querySelectorAll('main img')].filter(img => img.naturalWidth).length === 6"
    )
    page.get_by_role("link", name="Night of").click()
    expect(page.locator("#frame-time")).to_contain_text("00:12:00")
