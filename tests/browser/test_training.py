"""The Train tab, as a teacher uses it."""

import re

import numpy as np

import anatomy
from anatomy.engine.cache import model_of
from anatomy.work.format import from_file
from tests.browser.devices import drop
from tests.browser.driving import PATIENCE_MS, settle
from tests.browser.editing import SCALING, open_editor, press, text, type_over
from tests.browser.training import trained_model, work_file

SMALL = "preset=japanese-gpt&view=train&blocks=1"


def train(page):
    page.click("#train-start")
    settle(page)


def step(page):
    return int(page.inner_text("#train-step").split()[1].replace(",", ""))


def wait_until_past(page, steps):
    page.wait_for_function(
        "(steps) => document.querySelector('#timeline progress')?.value > steps",
        arg=steps,
        timeout=PATIENCE_MS,
    )


def attention(page):
    numbers = re.findall(r"[01]\.\d+", page.text_content("#attention"))
    assert numbers
    return numbers


def slide(page, place):
    page.fill("#train-slider", str(place))
    settle(page)


def test_edited_code_is_trained_stopped_reloaded_and_opened_from_a_file(open_page):
    page = open_page(f"{SMALL}&task=own&steps=20000")
    open_editor(page)
    type_over(page, SCALING, "")  # and never run
    typed = text(page)
    page.fill("#train-sentences", "the cat sleeps\nmy dog barks loudly")
    page.click("#train-start")
    wait_until_past(page, 0)
    page.click("#train-stop")
    settle(page)
    assert 0 < (reached := step(page)) < 20000
    assert float(page.inner_text("#train-seen")) < 0.1
    assert "dog barks loudly" in page.inner_text("#train-samples")
    result = attention(page)

    page.reload()
    settle(page)
    assert attention(page) == result
    assert page.input_value("#train-sentences") == "the cat sleeps\nmy dog barks loudly"
    file = work_file(page)
    model = model_of(from_file(file).setup.design)
    assert model.source == typed and f"{reached:,} steps" in model.preset.description.en
    assert model.generate("my").text == "dog barks loudly"

    other = open_page()
    drop(other, {"trained.json": file})
    press(other, "consent")
    assert attention(other) == result


def test_a_pause_changes_nothing_and_the_page_trains_what_python_does(open_page):
    page = open_page(f"{SMALL}&task=own&steps=1000&rate=0.0001")
    page.fill("#train-sentences", "a b c")
    page.click("#train-start")
    wait_until_past(page, 0)
    page.click("#train-pause")
    settle(page)
    assert 0 < step(page) < 1000 and page.inner_text("#train-status") == "Paused"
    page.click("#train-pause")
    settle(page)
    assert step(page) == 1000
    wanted = anatomy.train(["a b c"], steps=1000, rate=0.0001, blocks=1).model.run("a b")
    np.testing.assert_allclose(trained_model(page).run("a b")["probs"], wanted["probs"], atol=0.01)


def test_neither_a_training_nor_its_replay_replaces_saved_work(open_page):
    page = open_page(f"{SMALL}&task=own&steps=20")
    page.fill("#train-sentences", "a b c")
    train(page)
    first = attention(page)
    page.click("#tab-generate")
    settle(page)
    slide(page, 0)
    assert step(page) == 0 and attention(page) != first
    page.reload()
    settle(page)
    assert attention(page) == first

    page.goto(f"{page.url}&view=train&train_seed=1")
    settle(page)
    train(page)
    second = attention(page)
    assert second != first
    slide(page, 3)
    open_editor(page)
    type_over(page, SCALING, "")
    press(page, "run")  # an edit of a snapshot is work of its own
    press(page, "continue")
    assert attention(page) == second
    assert (
        page.evaluate("Object.keys(localStorage).filter((key) => /:work\\./.test(key)).length") == 3
    )


def test_a_training_that_cannot_go_on_says_why(open_page):
    page = open_page(f"{SMALL}&task=own&rate=1000")
    train(page)
    assert "no sentences" in page.inner_text("#message")
    page.locator("#train-start").click(trial=True)  # the message does not cover it
    page.fill("#train-sentences", "a b")
    train(page)
    assert "diverged" in page.inner_text("#view .notice.bad")
    assert trained_model(page).run("a b <end>").backward().loss < 100
    assert page.is_enabled("#train-start")
