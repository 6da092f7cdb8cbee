"""Interventions and the Effects tab in the page."""

import pytest

import anatomy
from tests.browser import editing
from tests.browser.driving import settle, visit
from tests.checkpoints import tiny
from tests.checkpoints.in_browser import agree, assert_shows, follow_link, site_with_hub

MINI, TEXT, OTHER = anatomy.load("japanese-mini"), "私は猫が好き", "私は本を読む"
HEAD = f"preset=japanese-mini&text={TEXT}&step=attn_out&cell=0,0,0"
INDUCTION = "preset=induction&text=A B C D A B&view=effects"
STOP_AT_ONCE = """() => new MutationObserver((_, observer) => {
    const stop = document.getElementById("effects-stop");
    if (stop) observer.disconnect(), stop.click();
}).observe(document.getElementById("view"), { childList: true, subtree: true })"""


def press(page, selector):
    page.click(selector)
    settle(page)


def intervene(page, scope, kind, **typed):
    if not page.locator("#intervene form").count():
        editing.press(page, "intervening")
    page.select_option("#intervene-scope", scope)
    page.select_option("#intervene-kind", kind)
    for name, text in typed.items():
        page.fill(f"#intervene-{name}", text)
    press(page, "#intervene-apply")


def listed(page):
    return page.locator("#interventions li code").all_inner_texts()


def say(page, text):
    page.fill("#text", text)
    page.press("#text", "Enter")
    settle(page)


def square(kind, row, place):
    return f"[data-link-step='effects.{kind}.0'][data-link-cell='{row},{place}']"


def map_of(page, kind):
    cells = page.locator(f"[data-link-step='effects.{kind}.0']").all_text_contents()
    return [float(text.replace("−", "-")) for text in cells]


def test_a_head_is_zeroed_switched_undone_reloaded_and_shared(open_page):
    page = open_page(HEAD)
    intervene(page, "first", "zero")
    zeroed = MINI.run(TEXT, patch={"attn_out[0]": 0})
    assert_shows(page, "encoder.0.Y", zeroed["Y"])
    assert "Set by hand" in (board := page.inner_text("#derivation")) and "3.831" in board
    assert listed(page) == ["attn_out[0] = 0"] and page.locator("#canvas .intervened").count()

    press(page, "#intervention-0")
    assert_shows(page, "encoder.0.Y", MINI.run(TEXT)["Y"])
    press(page, "#interventions-undo")
    assert page.is_checked("#intervention-0")
    editing.press(page, "remove")
    assert listed(page) == [] and "No interventions" in page.inner_text("#banner")
    press(page, "#interventions-undo")
    page.reload()
    settle(page)
    assert_shows(page, "encoder.0.Y", zeroed["Y"])

    editing.press(page, "share")
    theirs = open_page("#" + page.input_value("#editing-link").partition("#")[2])
    assert listed(theirs) == ["attn_out[0] = 0"]
    editing.press(theirs, "compare")
    assert "Before" in theirs.inner_text("#canvas")
    press(theirs, "#interventions-undo")
    assert listed(theirs) == []


def test_mistakes_are_named_and_an_intervention_waits_for_its_word(open_page):
    page = open_page(f"preset=japanese-mini&text={TEXT}&step=X&cell=2,0")
    intervene(page, "cell", "value", value="many")
    assert "many" in page.inner_text("#message") and listed(page) == []
    intervene(page, "row", "add", plus="犬")
    assert "犬" in page.inner_text("#message")
    intervene(page, "row", "add", plus="花", minus="ねこ", times="２")
    table = MINI.run(TEXT)["W_E"]
    steered = MINI.run(TEXT, patch={"X[2]": anatomy.Add(2 * (table[4] - table[3]))})
    assert_shows(page, "encoder.X", steered["X"])
    say(page, OTHER)
    assert "It is for “猫”, but the text has “本” there" in page.inner_text("#interventions")
    assert_shows(page, "encoder.X", MINI.run(OTHER)["X"])
    say(page, TEXT)
    assert_shows(page, "encoder.X", steered["X"])


def test_values_come_from_the_pinned_run_also_under_edited_code(open_page):
    page = open_page(HEAD)
    editing.press(page, "intervening")
    page.select_option("#intervene-kind", "pinned")
    press(page, "#intervene [data-action='editing.pin']")
    say(page, "私は猫")
    intervene(page, "first", "pinned")
    assert "do not line up" in page.inner_text("#message")
    say(page, OTHER)
    editing.edit(page, editing.SCALING, "")
    intervene(page, "first", "pinned")
    editing.press(page, "unpin")
    edited = MINI.edited(MINI.source.replace(editing.SCALING, ""))
    expected = edited.run(OTHER, patch={"attn_out[0]": MINI.run(TEXT)})
    assert_shows(page, "encoder.0.attn_out", expected["attn_out"])


def test_a_second_try_on_the_same_cells_takes_the_place_of_the_first(open_page):
    page = open_page(HEAD)
    intervene(page, "first", "zero")
    intervene(page, "first", "mean")
    assert_shows(page, "encoder.0.Y", MINI.run(TEXT, patch={"attn_out[0]": "mean"})["Y"])
    visit(page, page.url.partition("#")[2].replace("step=attn_out&cell=0,0,0", "step=Y&cell=0,0"))
    for word, times in ("花", "1"), ("本", "1"), ("花", "2"), ("花", "2"):
        intervene(page, "whole", "add", plus=word, times=times)
    assert listed(page)[1:] == ["Y += 1 × (本)", "Y += 2 × (花)"]


def test_a_lessons_experiment_stays_behind_when_the_next_lesson_opens(open_page):
    page = open_page("lesson=30&lang=en")
    intervene(page, "first", "zero")
    press(page, "#course-next")
    effects = anatomy.load("english-gpt").effects("a furry bat", "sleeps", minus="breaks")
    assert float(page.inner_text("#effects-before")) == pytest.approx(effects.before, abs=1e-3)
    editing.press(page, "continue")
    assert listed(page) == ["1.attn_out[1] = 0"]


def test_a_reload_in_a_lessons_experiment_brings_back_the_readers_model(open_page):
    page = open_page("lesson=33&lang=en")
    editing.edit(page, editing.SCALING, " / d_k**0.4")
    press(page, "#lesson :text-is('set to its mean')")
    assert len(listed(page)) == 1
    page.reload()
    settle(page)
    assert "model.py" in page.inner_text("#editing-edited")


def test_a_task_about_weights_is_not_passed_by_typing_in_its_result(open_page):
    page = open_page("exercise=14&lang=ja")
    intervene(page, "cell", "zero")
    press(page, "#course-check")
    assert "介入を削除するか" in page.inner_text("#course-feedback")


def test_a_steered_model_is_heard_in_generation(open_page):
    page = open_page("preset=induction&text=A B C A&step=1.ln2_out&cell=3,0")
    intervene(page, "whole", "add", plus="K", times="9")
    press(page, "#tab-generate")
    for _ in range(3):
        press(page, "#tabs-next")
    assert page.inner_text("#tabs-written") == "K K K"


def test_a_square_applies_its_intervention_and_opens_a_board_that_survives_a_reload(open_page):
    page, model = open_page(INDUCTION), anatomy.load("induction")
    effects = model.effects("A B C D A B")
    assert map_of(page, "heads") == pytest.approx(effects.heads.ravel(), abs=1e-3)
    press(page, square("heads", 1, 0))
    for _ in range(2):
        assert listed(page) == ["1.attn_out[0] = 0"]
        assert map_of(page, "heads") == pytest.approx(effects.heads.ravel(), abs=1e-3)
        assert page.inner_text(".board-value") == f"= −{-effects.heads[1, 0]:.3f}"
        page.reload()
        settle(page)
    press(page, "#derivation .operand >> nth=0")
    assert page.inner_text(".board-heading code") == "effects.heads.1.0.after"
    press(page, square("heads", 1, 0))
    assert listed(page) == []

    for text, complaint in ("A B", "do not line up"), ("A B E D A B", ""):
        page.fill("#effects-against", text)
        page.press("#effects-against", "Enter")
        settle(page)
        assert complaint in page.inner_text("#view")
    patched = model.effects("A B C D A B", against="A B E D A B")
    assert map_of(page, "tokens") == pytest.approx(patched.tokens.ravel(), abs=1e-3)


def test_the_keyboard_stays_on_the_square_that_it_applied(open_page):
    page = open_page(INDUCTION)
    page.focus(square("heads", 0, 0))
    page.keyboard.press("ArrowDown")
    for expected in ["1.attn_out[0] = 0"], []:
        page.keyboard.press("Enter")
        settle(page)
        assert listed(page) == expected


def test_a_tabs_number_leads_to_the_heatmaps_that_it_reads(shared_page):
    visit(page := shared_page, "preset=japanese-gpt&view=heads")
    press(page, "#view td[data-link-step^='heads.'] >> nth=1")
    assert "update" in page.inner_text(".board-heading code") and "view=heads" in page.url
    press(page, "#derivation [data-link-step='decoder.0.W_O'] >> nth=0")
    assert "step=0.W_O" in page.url and "view=" not in page.url
    visit(page, "preset=japanese-gpt&view=depth&step=depth.nothing.logits&cell=0,0")
    assert "step=" not in page.url and not page.inner_text("#message")


def test_slow_maps_fill_in_and_can_be_stopped(open_page):
    page = open_page(INDUCTION)
    slow = "__import__('time').sleep(0.05 * bool(x.any())) or "
    editing.open_editor(page)
    editing.type_over(page, "gelu(ffn_pre)", slow + "gelu(ffn_pre)")
    page.evaluate(STOP_AT_ONCE)
    editing.run(page)
    assert "?" in page.text_content("#effects-maps")
    press(page, square("heads", 0, 0))
    assert page.locator("#effects-resume").count() and listed(page) == ["0.attn_out[0] = 0"]
    press(page, "#effects-resume")
    expected = anatomy.load("induction").effects("A B C D A B").tokens
    assert map_of(page, "tokens") == pytest.approx(expected.ravel(), abs=1e-3)


def test_a_checkpoints_effects_are_those_of_cpython(open_page, site_folder):
    effects = anatomy.load(tiny.FOLDER / "gpt2").effects("the cat sat")
    with site_with_hub(site_folder, {"tiny/gpt2": tiny.FOLDER / "gpt2"}) as (host, hub):
        page = open_page(host=host, origins=hub.origins)
        follow_link(page, "preset=tiny/gpt2&text=the cat sat&view=effects")
        agree(page)
        page.problems[:] = [each for each in page.problems if "Failed to load" not in each]
        assert map_of(page, "heads") == pytest.approx(effects.heads.ravel(), abs=1e-3)
        assert "The parts add up" in page.inner_text("#view")


def test_a_double_click_removes_one_intervention_and_the_last_leaves_the_focus_on_undo(open_page):
    page = open_page(HEAD)
    intervene(page, "first", "zero")
    intervene(page, "first", "value", value="1")
    intervene(page, "cell", "zero")
    rest = listed(page)[1:]
    page.locator("[data-action='editing.remove']").first.hover()
    for count in (1, 2):  # the list is redrawn between them, as it is for a person
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)
    assert listed(page) == rest and rest
    for _ in rest:
        page.locator("[data-action='editing.remove']").first.press("Enter")
        settle(page)
    assert page.evaluate("document.activeElement.id") == "interventions-undo"
