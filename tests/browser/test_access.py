"""Every screen size, the keyboard and a screen reader."""

import pytest
from playwright.sync_api import expect

from anatomy.site.downloads import node_modules
from tests.browser import editing
from tests.browser.driving import settle, visit
from tests.browser.reading import LONGEST, keys

SIZES = [(1920, 1080), (1366, 768), (820, 1180), (390, 844)]


@pytest.fixture
def page(shared_page):
    yield shared_page
    shared_page.set_viewport_size({"width": 1366, "height": 768})


def has_focus(page, selector):
    return page.evaluate("(s) => document.activeElement.matches(s)", selector)


@pytest.mark.parametrize(("width", "height"), SIZES)
def test_the_cell_its_derivation_and_the_attention_map_are_in_view_together(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for view in (
        "step=attn&cell=0,0,3&lang=ja",
        "step=W_2&cell=31,15&lang=en",
        "preset=translate&step=decoder.0.ffn_h&cell=0,31&lang=en",
    ):
        visit(page, view)
        for part in ("#canvas [aria-selected]", ".board-heading", "#attention svg"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.95)
        assert round(page.locator("#canvas [aria-selected]").bounding_box()["width"], 3) >= 38
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, theme):
    page.emulate_media(color_scheme=theme)
    page.evaluate((node_modules() / "axe-core" / "axe.min.js").read_text("utf-8"))
    for view in (
        "step=attn&cell=0,0,3&lang=ja",
        "preset=japanese-deep&text=猫&step=0.attn_out&view=design&lang=en",
        "preset=translate&text=犬小屋&lang=en",
        f"text={LONGEST}&lecture=row&lang=en",
    ):
        visit(page, view)
        found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"][:200]) for each in serious], view


def test_a_screen_reader_gets_each_cells_row_column_and_value(page):
    visit(page, "step=attn&cell=0,0,3&lang=en")
    grid = page.get_by_role("grid", name="Heatmap of attn [h=0]")
    chosen = grid.get_by_role("gridcell", name="row 0 これ, column 3 花: 0.912", selected=True)
    assert chosen.count() == 1 and grid.get_by_role("gridcell").count() == 25
    assert page.get_by_role("region", name="Derivation").locator("[aria-live] math").count() >= 3


def test_the_keyboard_alone_reaches_a_stage_a_cell_and_an_operand(page):
    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if has_focus(page, selector):
                page.keyboard.press("Enter")
                return settle(page)
        pytest.fail(f"Tab never reached {selector}")

    visit(page, "lang=en")
    page.focus("#preset")
    tab_to(".qkv-node")
    tab_to('[data-step="Q"] [data-cell]')
    assert (keys(page)["step"], keys(page)["cell"]) == ("Q", "0,0,0")
    tab_to('#derivation [data-link-step$=".X"]')
    assert keys(page)["step"] == "X"


def test_the_focus_keeps_its_place_when_its_control_is_replaced_or_disabled(page):
    visit(page, "preset=japanese-gpt&text=私は&view=generate&lang=en")
    page.fill("#tabs-seed", "7")
    page.keyboard.press("Tab")
    settle(page)
    assert keys(page)["draw_seed"] == "7" and has_focus(page, ".tabs-scroll")
    for button in ("next", "back"):
        page.press(f"#tabs-{button}", "Enter")
        settle(page)
    assert page.is_disabled("#tabs-back") and has_focus(page, "#view button")


def test_an_arrow_key_opens_the_list_of_sample_sentences(page):
    visit(page, "lang=en")
    page.focus("#sample")
    page.keyboard.press("ArrowDown")
    assert page.locator("#sample:open").count() == 1
    page.keyboard.press("Escape")


def test_tabbing_past_the_editor_changes_no_code(open_page):
    page = open_page("lang=en")
    editing.open_editor(page)
    before = editing.text(page)
    page.focus("#editing-bar > button")
    page.keyboard.press("Tab")
    assert has_focus(page, ".cm-content")
    page.keyboard.press("Tab")
    assert has_focus(page, "#editing-run") and editing.text(page) == before

    page.locator(".cm-line", has_text="attn = softmax").click()
    page.keyboard.press("Tab")
    assert "        attn = softmax" in editing.text(page)


def test_nothing_moves_for_those_who_ask_for_less_motion(page):
    page.emulate_media(reduced_motion="reduce")
    visit(page, "step=Q&cell=0,0,0")
    durations = page.evaluate(
        """() => [...document.querySelectorAll("#app *:not(svg *)")].flatMap((element) => {
            const style = getComputedStyle(element);
            return [style.transitionDuration, style.animationDuration];
        })"""
    )
    assert set(durations) == {"0s"}
