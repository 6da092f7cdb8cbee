"""Real checkpoints in the page, against the same ones in CPython. A local server is the Hub."""

import re
from urllib.parse import quote

import pytest

import anatomy
from anatomy.core.types import Cell, WeightEdit
from anatomy.render.heatmap import number
from tests.browser import editing
from tests.browser.driving import chromium, new_page, settle, visit
from tests.browser.reading import board, keys, press
from tests.browser.test_experiments import listed
from tests.checkpoints.in_browser import agree, assert_shows, downloaded, follow_link, site_with_hub

GPT = "distilbert/distilgpt2"
MODELS = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-t5/t5-small",
    "openai-community/gpt2",
    GPT,
)
TEXTS = ("She didn't pay $3.50 at the Café!", "私は猫が好き。", "ｶﾞ　Ａ", "hi 😀👍🏽 ❤️")
TEXT = "The cat sat on the"


@pytest.fixture(scope="module")
def page(site_folder):
    models = {name: downloaded(name) for name in MODELS}
    with site_with_hub(site_folder, models) as (host, hub), chromium() as browser:
        page = new_page(browser, host, origins=hub.origins)
        page.goto(host.url)
        settle(page)
        page.opened = set()
        yield page
        assert all("status of 404" in each for each in page.problems)  # GPT-2 has no chat template


@pytest.fixture(scope="module")
def model():
    return anatomy.load(GPT)


def show(page, name, view, text=TEXT):
    fragment = f"preset={name}&text={quote(text)}&{view}"
    if name in page.opened:
        visit(page, fragment)
    else:
        follow_link(page, fragment)
        agree(page)
        page.opened.add(name)


@pytest.mark.parametrize("name", MODELS)
def test_both_runtimes_give_the_same_ids_and_numbers(page, name):
    model = anatomy.load(name)
    stack = next(iter(model.preset.tokenizers))
    table = f"{stack}.{'X' if 't5' in name else 'E'}"
    for text in TEXTS:
        run = model.run(text)
        show(page, name, f"step={table}", text)
        assert len(run.tokens) <= 16  # all are in the heatmap's window
        assert_shows(page, table, run[table])
        cells = page.locator(f"#canvas [data-name='{table}'] [data-cell$=',0']").all()
        spoken = [cell.get_attribute("aria-label") for cell in cells]
        assert [re.match(r"row \d+ (.*), column", s)[1] for s in spoken] == list(run.tokens)
    last = f"{stack}.{'5.ln2_out' if 'MiniLM' in name else 'ln_final_out'}"
    show(page, name, f"step={last}", text)
    assert_shows(page, last, run[last], 2e-3)  # and the page rounds to three places


def test_the_files_are_kept_and_open_again_after_a_reload(page, model):
    show(page, GPT, "step=decoder.5.Y")
    page.reload()
    page.wait_for_selector("#canvas [data-name='decoder.5.Y']", timeout=180_000)
    settle(page)
    assert_shows(page, "decoder.5.Y", model.run(TEXT)["5.Y"], 2e-3)


def test_a_word_is_found_and_its_logit_derives(page, model):
    show(page, GPT, "step=logits&cell=4,0")
    page.fill("[data-action=search][data-link-step='decoder.logits'] input", "floor")
    page.keyboard.press("Enter")
    settle(page)
    row, word = map(int, keys(page)["cell"].split(","))
    assert model.preset.tokenizers["decoder"].vocabulary[word].strip("␣") == "floor"
    logits = model.run(TEXT)["logits"]
    assert_shows(page, "decoder.logits", logits, 2e-3)
    assert "762 more terms" in board(page)
    assert number(logits[row, word])[:-2] in board(page)


def test_generation_writes_the_same_text(page, model):
    show(page, GPT, "view=generate&temperature=0")
    for _ in range(4):
        press(page, "#tabs-next")
    assert page.text_content("#tabs-written") == model.generate(TEXT, 4, temperature=0).text


def test_the_overview_has_every_head_and_embeddings_find_the_queen(page):
    show(page, GPT, "view=overview")
    assert page.locator(".tabs-overview img").count() == 6 * 12
    show(page, GPT, "view=embeddings&a=king&b=man&c=woman")
    assert "queen" in page.inner_text("#view")
    for view in ("depth", "heads", "parameters"):
        show(page, GPT, f"view={view}")
        assert page.locator("#view table").count()
        assert not page.locator("#view .notice.bad").count()


def test_edited_code_runs_and_compares_with_the_original(page, model):
    show(page, GPT, "step=decoder.2.scores&cell=0,4,1")
    editing.edit(page, editing.SCALING, "")
    edited = model.edited(model.source.replace(editing.SCALING, "")).run(TEXT)["2.scores"]
    assert_shows(page, "decoder.2.scores", edited, 1e-2)
    assert not page.locator("#board msqrt").count()
    editing.press(page, "compare")
    assert number(model.run(TEXT)["2.scores"][0, 4, 1])[:-1] in page.text_content("#canvas")
    editing.press(page, "unpin")
    editing.press(page, "restore")


def test_an_edited_weight_changes_what_follows(page, model):
    show(page, GPT, "step=decoder.1.W_Q&cell=2,1")
    page.fill("#editing-value", "5")
    page.press("#editing-value", "Enter")
    settle(page)
    edited = model.with_weights([WeightEdit(Cell("decoder.1.W_Q", (2, 1)), 5.0)]).run(TEXT)
    assert abs(edited["1.Q"] - model.run(TEXT)["1.Q"]).max() > 0.1
    show(page, GPT, "step=decoder.1.Q")
    assert_shows(page, "decoder.1.Q", edited["1.Q"], 2e-3)


def test_a_lessons_patch_of_distilgpt2_comes_back_with_reload_and_back(page):
    show(page, GPT, "lang=en")
    visit(page, "lesson=33&lang=en")
    page.click("#course-real summary")
    page.click("[data-action='course.real']")
    settle(page)
    text = page.text_content("#course-real")
    for words in ("Zero it", "Its mean"):
        page.locator("#course-real").get_by_text(words, exact=True).click()
        settle(page)
    for move, value in ((page.reload, "its mean over the tokens"), (page.go_back, "0")):
        move()
        settle(page)
        assert listed(page) == [f"3.attn_out[10] = {value}"]
    page.go_back()
    settle(page)
    assert (listed(page), page.text_content("#course-real")) == ([], text)
    assert page.locator("#lesson .notice.bad").count() == 0
