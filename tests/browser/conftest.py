import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import Nightglow

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    names = (
        os.environ.get("NIGHTGLOW_BROWSER", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("needs Chromium on the PATH, or NIGHTGLOW_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Nightglow(tmp_path_factory.mktemp("site"), {"NIGHTGLOW_LEASE_S": "8"}).up() as site:
        yield site
    assert "Traceback" not in site.log.read_text()


def is_error(line):
    return line.type == "error" and "net::ERR_" not in line.text  # tests cut the line on purpose


@pytest.fixture
def page(browser, site):
    """Signed in, at the upload page. An error in its console fails the test."""
    errors = []
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: is_error(line) and errors.append(line.text))
        page.goto("/uploads/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(site.password)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/uploads/")
        yield page
    assert not errors
