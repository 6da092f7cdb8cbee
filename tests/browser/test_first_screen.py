"""The bare address: Flow, one derived cell, few controls, and the ways on from there."""

from urllib.parse import parse_qsl, urlsplit

import pytest

import anatomy
from anatomy.render.heatmap import number
from tests.browser import editing
from tests.browser.driving import BARE, settle, visit

FIRST = {
    "en": ("english-gpt", "the big furry bat", "1.attn", (0, 3, 2), "sleeps", "english-mini"),
    "ja": ("japanese-gpt", "私 は 大きい 本", "0.attn", (0, 3, 0), "を", "japanese-mini"),
}
# The picture's parts are reached like a heatmap's cells, so it counts as one control.
CONTROLS = """() => [...document.querySelectorAll(
    "#app :is(button, select, input, textarea, summary, a[href], [role=button]), #split, #flow"
)].filter((each) => each.checkVisibility() && !each.matches("[data-link-cell]"))
  .map((each) => each.id || each.textContent)"""
IN_VIEW = """(each) => {
    const box = each.getBoundingClientRect();
    return box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight;
}"""


@pytest.fixture
def page(shared_page):
    shared_page.set_viewport_size({"width": 1366, "height": 768})
    visit(shared_page, "#lang=en")
    return shared_page


def click(page, selector):
    page.click(selector)
    settle(page)


def keys(page):
    return dict(parse_qsl(urlsplit(page.url).fragment))


def check_first_screen(page, lang):
    preset, text, step, cell, word, _ = FIRST[lang]
    run = anatomy.load(preset).run(text)
    summary = page.inner_text("#flow-summary")
    assert text in summary and word in summary and f"{run.next_probs.max():.0%}" in summary
    assert page.locator("#canvas .heatmap").count() == 1
    assert page.evaluate("document.querySelector('#board .board-answer')") is not None
    assert number(run[step][cell]) in page.inner_text("#board .board-heading")
    assert len(controls := page.evaluate(CONTROLS)) <= 20, controls
    assert page.is_visible("#classroom") and page.is_visible(".course-offer .primary")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("size", [(1366, 768), (1366, 650), (768, 1024), (390, 664), (844, 390)])
@pytest.mark.parametrize("lang", FIRST)
def test_it_shows_a_prediction_and_one_cell_with_at_most_20_controls(page, lang, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    visit(page, f"#lang={lang}")
    check_first_screen(page, lang)
    assert keys(page) == {"lang": lang}
    if size[0] > 1000:
        for selector in ("#flow", "#canvas [aria-selected]", "#board .board-line"):
            assert page.locator(selector).first.evaluate(IN_VIEW), selector


@pytest.mark.parametrize(("locale", "lang"), [("ja-JP", "ja"), ("en-GB", "en")])
def test_it_is_there_before_python_arrives(open_page, site, locale, lang):
    site.faults["assets/"] = "stall"
    page = open_page(BARE, ready=False, locale=locale)
    check_first_screen(page, lang)
    assert page.locator("#canvas .heatmap").evaluate(IN_VIEW)


def test_any_other_key_means_the_japanese_classroom_model_as_before(page):
    for fragment in ("#step=attn", "#text=私は猫が好き", "#head=1&lang=en"):
        visit(page, fragment)
        assert keys(page)["preset"] == "japanese-mini" and "view" not in keys(page)


@pytest.mark.parametrize("lang", FIRST)
def test_the_classroom_model_is_one_click_away_and_back_returns(page, lang):
    visit(page, f"#lang={lang}")
    page.click("#classroom")
    page.wait_for_selector("#flow", state="detached")
    assert (keys(page)["preset"], keys(page)["lang"]) == (FIRST[lang][-1], lang)
    page.go_back()
    page.wait_for_selector("#classroom")


def test_another_language_brings_its_model_only_to_an_untouched_screen(page):
    click(page, "#do-language")
    check_first_screen(page, "ja")
    page.select_option("#sample", "これ は")
    settle(page)
    click(page, "#do-language")
    assert (keys(page)["preset"], keys(page)["text"]) == ("japanese-gpt", "これ は")


def test_a_part_opens_its_matrices_and_a_bar_its_derivation(page):
    click(page, "#flow [data-link-cell] >> nth=1")
    assert (keys(page)["step"], keys(page)["view"]) == ("next_probs", "flow")
    assert "is" in page.inner_text("#board .board-labels")
    click(page, "#flow [data-link-step='decoder.0.ffn_h']")
    assert keys(page)["step"] == "0.ffn_h" and "view" not in keys(page)
    assert page.is_visible("[data-step='0.ffn_pre']")


def test_the_keyboard_goes_through_the_picture(page):
    page.focus("#flow [tabindex='0']")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    settle(page)
    assert keys(page)["step"] == "0.attn"


def test_forward_plays_through_the_picture(page):
    click(page, "#do-forward")
    click(page, "#do-forward")
    click(page, "#do-reset")
    assert "sleeps" not in page.inner_text("#flow-summary")
    click(page, "#do-next")
    assert page.get_attribute("#flow [aria-current]", "data-link-step") == "decoder.0.attn"
    assert page.is_visible("#canvas [data-step='0.attn']")
    page.select_option("#speed", "0.5")
    page.click("#do-forward")
    page.wait_for_url("**step=next_probs&view=flow*")
    assert page.locator(".flow-ahead").count() == 0


@pytest.mark.parametrize("lang", FIRST)
def test_the_tour_goes_from_the_prediction_down_to_one_cell(page, lang):
    visit(page, f"#lang={lang}")
    click(page, ".course-offer .primary")
    assert (keys(page)["lesson"], keys(page)["step"]) == ("0", "next_probs")
    assert page.locator("#lesson h3").count() == 5
    seen = []
    for step in range(1, 5):
        click(page, f"#lesson p > .course-pointer:only-child >> nth={step - 5}")
        seen.append(
            (keys(page)["step"].split(".")[-1], keys(page).get("view"), "cell" in keys(page))
        )
        assert not page.locator("#lesson .course-false").count()
    assert seen == [
        ("X", "flow", False),
        ("attn", "flow", True),
        ("scores", None, False),
        ("scores", None, True),
    ]


@pytest.mark.parametrize(("link", "row"), [("Show the vectors", "3,"), ("the matrices", "0,3,")])
def test_a_scene_that_shows_a_row_frames_it_and_derives_a_cell_of_it(page, link, row):
    visit(page, "lesson=0&lang=en")
    click(page, f"#lesson .course-pointer:has-text('{link}')")
    assert page.locator("#canvas .pointed").count() == 1
    assert f"[{row}" in page.text_content("#board .board-heading code").replace(" ", "")


def test_an_edit_redraws_the_picture_and_the_bare_address_returns_to_it(open_page, site):
    page = open_page(BARE)
    editing.edit(page, "residual2 = x + ", "residual2 = x + 2 * ")
    assert page.text_content("#flow").count("ƒ") == 2
    page.goto("about:blank")
    page.goto(site.url)
    settle(page)
    assert page.text_content("#flow").count("ƒ") == 2


def test_a_projector_shows_the_flow_in_one_row(open_page):
    page = open_page("lesson=0&lecture=matrix&lang=ja")
    page.set_viewport_size({"width": 1366, "height": 768})
    view, flow = (page.locator(each).bounding_box() for each in ("#view", "#flow"))
    assert flow["y"] + flow["height"] <= view["y"] + view["height"]
