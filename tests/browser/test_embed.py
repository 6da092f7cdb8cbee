"""A view inside someone else's page, with and without a sandbox, and the board as a picture."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import anatomy
from anatomy.core.types import Cell, Design, Setup, WeightEdit
from anatomy.work.format import Work, to_link
from tests.browser.driving import settle
from tests.browser.editing import SCALING, edit, press
from tests.browser.hosting import Host

MODEL = anatomy.load("japanese-mini")
UNSCALED = MODEL.source.replace(SCALING, "")
SCORES = "preset=japanese-mini&step=scores&cell=0,0,3"


@pytest.fixture
def framed(open_page, site, tmp_path):
    """Opens a page of another origin that holds this markup, and gives its frame."""
    with Host(tmp_path) as outer:

        def framed(markup):
            (tmp_path / "index.html").write_text(
                f'<link rel="icon" href="data:,">{markup}', "utf-8-sig"
            )
            page = open_page(host=outer, ready=False, origins=[site.origin])
            settle(frame := page.frames[1])
            return frame

        yield framed


def iframe(site, fragment, sandbox):
    return (
        f'<iframe src="{site.url}#{fragment}" sandbox="{sandbox}" width=1300 height=700></iframe>'
    )


def embed_code(page):
    page.click("#export summary")
    page.click("#export-embed")
    settle(page)
    return page.input_value("#embed-code")


def assert_shows(frame, value):
    expect(frame.locator(".board-value")).to_have_text(f"= {value:.3f}".replace("-", "−"))


def test_the_copied_code_shows_the_cell_and_its_board_and_nothing_else(open_page, framed):
    page = open_page(SCORES, permissions=["clipboard-read", "clipboard-write"])
    code = embed_code(page)
    assert page.evaluate("navigator.clipboard.readText()") == code
    frame = framed(code)
    assert_shows(frame, MODEL.run(MODEL.preset.sentences[0])["scores"][0, 0, 3])
    sizes = "(({scrollWidth: w, scrollHeight: h}) => [w, h])(document.documentElement)"
    assert frame.evaluate(sizes) == [800, 500]
    for shown in ("#canvas [aria-selected]", ".board-answer", "#embed-footer a"):
        expect(frame.locator(shown).first).to_be_in_viewport(ratio=0.9)
    for hidden in ("header", "#map", "#toolbar", "#side"):
        expect(frame.locator(hidden)).to_be_hidden()
    expect(frame.locator("#canvas figure")).to_have_count(1)

    frame.locator("#derivation .operand").first.click()
    expect(frame.locator(".board-heading")).not_to_contain_text("scores")
    frame.click("[data-action='embed.back']")
    expect(frame.locator(".board-heading")).to_contain_text("scores[0, 0, 3]")

    entries = frame.page.evaluate("history.length")
    frame.click("#canvas [data-step$=scores] [data-cell='0,1,3']")
    expect(frame.locator(".board-heading")).to_contain_text("[0, 1, 3]")
    assert frame.page.evaluate("history.length") == entries
    frame.click("#do-embed\\.code")
    settle(frame)
    assert "cell=0,1,3" in frame.input_value("#embed-code")


def test_edited_weights_are_embedded_and_leave_the_readers_storage_alone(open_page, framed):
    design = Design(weight_edits=(WeightEdit(Cell("encoder.0.W_Q", (2, 1)), 7.25),))
    link = to_link(Work(Setup(design), "encoder.0.W_Q", (2, 1), lessons={"a.md": "draft"}))
    code = embed_code(open_page(f"share={link}", permissions=["clipboard-write"]))
    assert to_link(Work(Setup(design), "encoder.0.W_Q", (2, 1))) in code
    frame = framed(code)
    assert_shows(frame, 7.25)
    expect(frame.locator("#canvas figure")).to_have_count(1)
    expect(frame.locator("#editing-edited")).to_be_visible()
    assert frame.evaluate("localStorage.length") == 0


def test_edited_code_shows_no_numbers_until_the_reader_agrees(open_page, framed):
    page = open_page(SCORES, permissions=["clipboard-write"])
    edit(page, SCALING, "")
    frame = framed(embed_code(page))
    expect(frame.locator("#board")).to_be_hidden()
    expect(frame.locator("#canvas")).to_be_hidden()
    press(frame, "consent")
    assert_shows(frame, MODEL.edited(UNSCALED).run(MODEL.preset.sentences[0])["scores"][0, 0, 3])
    expect(frame.locator("#board")).to_be_visible()
    expect(frame.locator("#editor")).to_be_hidden()


def test_a_sandbox_that_allows_only_scripts_works_or_says_what_it_denies(site, framed):
    site.faults["assets/embed."] = "late"
    frame = framed(iframe(site, SCORES, "allow-scripts"))
    frame.fill("#text", "私は猫が好き")
    frame.press("#text", "Enter")
    expect(frame.locator("#world")).to_contain_text("好き")
    frame.click("#export summary")
    frame.click("#export-csv")
    expect(frame.locator("#message")).to_contain_text("does not allow downloads")
    frame.click("#licences a")
    expect(frame.locator("#message")).to_contain_text(f"{site.url}licences.txt")
    frame.click("#do-latex")
    frame.click("[data-action=copy-latex]")
    expect(frame.locator("#dialog-message")).to_contain_text("did not allow copying")
    frame.click("#dialog-close button")
    expect(frame.locator("#dialog")).to_be_hidden()
    press(frame, "toggle")
    frame.wait_for_selector(".cm-content")
    frame.click(".cm-content")
    frame.page.keyboard.press("Control+End")
    frame.page.keyboard.insert_text("\n# mine")
    press(frame, "run")
    expect(frame.locator("#editor")).to_contain_text("cannot run in this sandboxed frame")
    problems = frame.page.problems
    problems[:] = [each for each in problems if "sandboxed" not in each and "Clipboard" not in each]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])
def test_the_board_is_saved_whole_on_white(open_page, scheme, width):
    viewport = {"width": width, "height": 768}
    page = open_page("step=ln1_out&cell=0,3", color_scheme=scheme, viewport=viewport)
    page.click("#do-latex")
    with page.expect_download() as saved:
        page.click("#dialog [data-action='embed.picture']")
    assert saved.value.suggested_filename == "ln1_out-0-3-board.png"
    image = Image.open(io.BytesIO(saved.value.path().read_bytes()))
    is_ink = np.asarray(image.convert("L")) < 128
    lines = np.count_nonzero(np.diff(is_ink.any(axis=1).astype(int)) == 1)
    assert lines >= page.locator("#derivation .board-line").count() + 2  # the heading and the code
    assert image.width > 1000 and 0.005 < is_ink.mean() < 0.2
