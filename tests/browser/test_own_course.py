"""A site built from a teacher's folder, with its course.toml and its images."""

import pytest
from playwright.sync_api import expect

from anatomy.site.build import build
from anatomy.site.tools import write_tree
from tests.browser.driving import BARE, settle, visit
from tests.browser.hosting import Host

SETTINGS = """
title.en = "Models <101>"
title.ja = "言語モデル入門"
preset = "induction"
lessons = ["cats", 7, 6]
"""
LESSON = """---
format: 1
---
# Cats

## Explanation

This is about the classroom model.

## Question

![A square](figures/square.svg) What is 2 + 2?

```answer
answer: 2 + 2
```
"""
# Its script and its style sheet would each ask this site for a file.
SQUARE = """<svg xmlns="http://www.w3.org/2000/svg" width="120" height="80">
<script>fetch("ORIGIN/from-script")</script><style>@import url(ORIGIN/from-style);</style>
<rect width="120" height="80" fill="teal"/></svg>"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("course"), tmp_path_factory.mktemp("site")
    with Host(out) as host:
        square = SQUARE.replace("ORIGIN", host.origin)
        files = {"course.toml": SETTINGS, "lessons/cats.md": LESSON}
        files["lessons/figures/square.svg"] = square
        write_tree(folder, {name: text.encode() for name, text in files.items()})
        build(out, folder)
        yield host


def assert_drawn(image):
    expect(image).to_have_js_property("naturalWidth", 120)


def test_the_site_has_the_teachers_title_preset_and_lessons(open_page, course):
    page = open_page(BARE, host=course)
    expect(page.locator("h1")).to_have_text("Models <101>")
    assert page.title() == "Models <101>"
    assert page.input_value("#preset") == "induction"
    visit(page, "lesson=cats&lang=ja")
    expect(page.locator("h1")).to_have_text("言語モデル入門")
    assert page.title() == "言語モデル入門"
    for following in ("lesson=7", "lesson=6", "lesson=6"):
        page.click("#course-next")
        settle(page)
        assert following in page.url
    visit(page, "text=私は猫が好き")
    assert page.input_value("#preset") == "japanese-mini"


def test_the_offer_explains_only_beside_the_lessons_own_model(open_page, course):
    text = "This is about the classroom model."
    with Host(course.folder) as stalled:
        stalled.faults["assets/"] = "stall"
        waiting = open_page(BARE, host=stalled, ready=False)
        expect(waiting.get_by_text(text)).to_be_attached()
        assert not waiting.get_by_text(text).is_visible()
        waiting.close()
    page = open_page("preset=japanese-mini", host=course)
    explanation = page.get_by_text(text)
    expect(explanation).to_be_visible()
    visit(page, "preset=induction")
    expect(explanation).to_be_hidden()


def test_an_image_is_shown_offline_and_on_paper_and_fetches_nothing(open_page, course):
    page = open_page(host=course, service_workers="allow")
    page.wait_for_selector("html[data-offline=ready]", state="attached", timeout=90_000)
    page.context.set_offline(True)
    visit(page, "lesson=cats")
    assert_drawn(page.locator("#lesson").get_by_alt_text("A square"))
    page.context.set_offline(False)
    page.click("#lesson [data-action='course.open']")
    page.click("#dialog [data-tab=worksheet]")
    assert_drawn(page.locator("#course-paper").get_by_alt_text("A square"))
    assert not [path for path in course.requests if "from-" in path]
