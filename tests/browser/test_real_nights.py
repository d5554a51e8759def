"""Real frames, a real browser and real workers. Results are read off the pages."""

from playwright.sync_api import expect

from tests.support import pages


def test_a_bubble_night(reference, page):
    assert pages.drop(page, reference / "airglow/CP-2022-11-21") == "16 files added."
    assert pages.night_links(page) == ["2022-11-21"]
    pages.open_night(page, "2022-11-21")
    assert pages.occurrence_percent(page) >= 80


def test_a_quiet_night_under_the_milky_way(reference, page):
    pages.choose_folder(page, reference / "airglow/BJL-2025-07-22")
    assert pages.night_links(page) == ["2025-07-22"]
    pages.open_night(page, "2025-07-22")
    assert pages.occurrence_percent(page) <= 10


def test_raw_embrace_frames(reference, page):
    page.locator("#files").set_input_files(list(reference.glob("airglow/*/*.tif")))
    pages.wait_for_outcome(page)
    for night, label, sky in [
        ("2016-02-11", "event", "usable"),
        ("2016-02-12", "empty", "twilight"),
    ]:
        pages.open_night(page, night)
        expect(page.locator("#frame-label")).to_have_text(label)
        expect(page.locator("#frame-sky")).to_have_text(sky)
        expect(page.locator("#frame-not-counted")).to_have_text("(a sample)")
        expect(page.locator("#occurrence")).to_have_text("samples only")
        page.go_back()


def test_aurora_from_a_new_camera(reference, page):
    outcome = pages.drop(page, reference / "aurora/longyearbyen-2013-12-04")
    assert outcome == "276 files from an unknown camera."
    answers = {
        "Station code": "LYR",
        "Latitude": "78.148",
        "Longitude": "16.043",
        "Filter": "colour",
    }
    for label, text in answers.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Clock").select_option(label="UT")
    page.get_by_role("button", name="Save and process").click()
    expect(page.locator("#processing")).to_contain_text("of 276")
    assert pages.wait_for_outcome(page) == "276 files added."
    pages.open_night(page, "2013-12-04")
    counts = pages.frame_counts(page, "classes")
    assert sum(counts.values()) == 276
    assert sum(counts.get(name, 0) for name in ("arc", "diffuse", "discrete")) >= 0.9 * 276


def test_the_moon_through_cloud_at_gillam(reference, page):
    pages.choose_folder(page, reference / "aurora/themis-gillam-2014-03-10")
    assert pages.night_links(page) == ["2014-03-09"]
    pages.open_night(page, "2014-03-09")
    expect(page.locator("#frame-count")).to_have_text("60")
    counts = pages.frame_counts(page, "classes")
    assert counts.get("moon", 0) + counts.get("cloudy", 0) == 60
