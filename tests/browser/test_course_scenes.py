"""A lesson's scenes and numbers, after a training or beside the reader's own edits."""

from playwright.sync_api import expect

import anatomy
from tests.browser.driving import PATIENCE_MS, settle, visit
from tests.browser.test_course import click
from tests.browser.test_marks import set_weight
from tests.browser.training import trained_model

RUN = "preset=english-gpt&text=I feed the cat&lang=en"
TRAIN = f"{RUN}&view=train&steps=20"
BAT = anatomy.load("english-gpt").preset.input_tokenizer.vocabulary.index("bat")


def train(page):
    page.click("#train-start")
    expect(page.locator("#train-step")).to_contain_text("20 of 20", timeout=PATIENCE_MS)
    settle(page)


def follow(page, words):
    page.locator("#lesson").get_by_text(words, exact=True).click()
    settle(page)


def test_a_scene_keeps_its_edit_after_a_training_on_other_words(open_page):
    page = open_page(f"lesson=22&{TRAIN}&task=patterns")
    train(page)
    assert page.locator("#lesson .notice.bad").count() == 0
    follow(page, "Without √d_k")
    assert page.input_value("#text") == "I feed the cat" and not page.inner_text("#message")
    assert "scores = Q @ K.swapaxes(-1, -2)  #" in trained_model(page).source


def test_a_lesson_that_links_to_training_keeps_its_numbers_and_its_question(open_page):
    page = open_page(f"lesson=12&{TRAIN}&task=english")
    before = page.inner_text("#lesson")
    train(page)
    assert page.inner_text("#lesson") == before
    click(page, "[data-action='course.back']")
    assert "preset=english-mini" in page.url


def test_an_open_question_takes_the_gradient_tools_from_its_own_cell_alone(open_page):
    page = open_page("lesson=20&lang=en")
    page.locator("#lesson ol li").last.locator("[data-action='course.follow']").last.click()
    settle(page)
    click(page, "[data-action='gradients.nudge']")
    assert "0.798" in page.inner_text("#gradient-nudged")
    for step in ("∂logits", "logits"):
        visit(page, f"lesson=20&{RUN}&stage=∂logits&step={step}&cell=2,{BAT}")
        assert page.inner_text("#gradient-tools") == ""


def follow_and_note(page, words):
    follow(page, words)
    return what_is_shown(page)


def what_is_shown(page):
    return [page.inner_text(each) for each in ("#banner", "#lesson ol", "#view")]


def test_a_scene_on_a_trained_model_comes_back_with_reload_and_back(open_page):
    page = open_page(
        "lesson=33&preset=induction&text=K C&view=train&task=patterns&steps=20&lang=en"
    )
    train(page)
    first = follow_and_note(page, "set to its mean")
    second = follow_and_note(page, "With head 0.0 set to its mean")
    assert "1.attn_out" in first[0] and "0.attn_out" in second[0]
    for move, shown in ((page.reload, second), (page.go_back, first), (page.go_forward, second)):
        move()
        settle(page)
        assert what_is_shown(page) == shown
    assert trained_model(page).preset.origin == "trained"


def test_a_scenes_step_is_taken_once_on_the_readers_own_weights(open_page):
    page = open_page(f"lesson=21&{RUN}&step=W_U&cell=0,0")
    set_weight(page, "5")
    shown = follow_and_note(page, "With η = 1")
    assert "weights (2)" in shown[0]
    for _ in range(2):
        page.reload()
        settle(page)
        assert what_is_shown(page) == shown
    click(page, "[data-action='course.back']")
    page.reload()
    settle(page)
    assert "weights (1)" in page.inner_text("#banner")


def test_back_keeps_an_edit_that_was_made_in_a_scene(open_page):
    page = open_page("lesson=21&lang=en")
    follow(page, "With η = 30")
    set_weight(page, "2")
    page.go_back()
    settle(page)
    assert "= 2.000" in page.inner_text("#derivation") and "scene=" not in page.url


def test_work_that_a_scene_put_away_opens_again_with_the_lessons_example(open_page):
    page = open_page("lesson=12&preset=english-mini&text=I feed the cat&step=W_V&cell=1,1&lang=en")
    set_weight(page, "5")
    follow(page, "Random")
    click(page, "[data-action='course.back']")
    page.reload()
    settle(page)
    assert "weights (1)" in page.inner_text("#banner")


def test_back_from_the_other_language_returns_to_the_scene(open_page):
    page = open_page("lesson=30&lang=en")
    shown = follow_and_note(page, "Without both")
    page.get_by_text("日本語", exact=True).click()
    settle(page)
    page.go_back()
    settle(page)
    assert what_is_shown(page) == shown
