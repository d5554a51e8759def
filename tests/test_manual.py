"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("classifier/**/*.md")])


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    parts = (part for block in parse(page) for part in block.children or [])
    return [link for part in parts if (link := part.attrs.get("href") or part.attrs.get("src"))]


def anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    blocks = parse(page)
    titles = (blocks[i + 1].content for i, b in enumerate(blocks) if b.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    broken = []
    for link in links(page):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert broken_links(page) == []


def test_the_readme_links_to_every_page_of_the_manual():
    pages = {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
    assert pages - set(links(ROOT / "README.md")) == set()


def test_a_missing_file_heading_or_picture_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "## The camera's `clock`\n\n```sh\n# comment [ignored](code.md)\n```\n\n"
        "[a](#the-cameras-clock) [b](page.md#comment) [c](gone.md) ![d](gone.png)\n"
    )
    assert broken_links(page) == ["page.md#comment", "gone.md", "gone.png"]
