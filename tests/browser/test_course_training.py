"""Lessons 12 and 20-23, done by following their instructions."""

from playwright.sync_api import expect

import anatomy
from tests.browser.driving import PATIENCE_MS, settle, visit
from tests.browser.test_course import click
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
