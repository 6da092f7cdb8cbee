from dataclasses import replace

import pytest

from anatomy.core.types import Cell, Design, Setup, WeightEdit
from anatomy.course.files.script import HOME, REAL
from anatomy.course.layout.visit import Visit

BODY = """```scene bare
example: no-scaling
```
## Question
```answer
answer: attn[0, 0, 3]
```
## Real model
```scene real
preset: some/model
text: Hello
```"""
EDITED = Design(weight_edits=(WeightEdit(Cell("encoder.0.W_Q", (2, 1)), 0.0),))


@pytest.fixture
def visit(sheet):
    made = sheet(BODY)
    return Visit(made, made.key, {HOME: made.home})


def test_a_lesson_follows_the_page_except_to_its_own_scenes(visit):
    home, bare = visit.evaluated.home, visit.stop("bare").setup
    other, real = replace(home, text="私は猫が好き"), Setup(Design("some/model"), "Another text")
    assert visit.whereabouts(replace(home, text=home.text.replace(" ", ""))) == "home"
    led = visit.led_to(["bare"])
    assert (led.whereabouts(bare), led.bases_for(bare)) == ("visiting", {HOME: home})
    assert visit.bases_for(bare) == {HOME: bare}, "the same edit, made by the reader"
    assert (visit.whereabouts(other), visit.bases_for(other)) == ("away", {HOME: other})
    assert visit.bases_for(real) == {HOME: home, REAL: real}


def test_the_reader_takes_their_edits_to_the_next_lesson_but_not_a_scenes(visit):
    assert visit.readers_design(replace(visit.evaluated.home, design=EDITED)) == EDITED
    assert visit.led_to(["bare"]).readers_design(visit.stop("bare").setup) == Design()


def test_a_cell_is_hidden_only_in_the_run_that_is_asked_about(visit):
    assert visit.hidden(visit.evaluated.home) == (Cell("encoder.0.attn", (0, 0, 3)),)
    assert visit.hidden(visit.stop("bare").setup) == ()


def test_a_try_does_not_count_once_an_edit_has_changed_the_answer(visit, sheet):
    edited = sheet(BODY, setup=replace(visit.evaluated.home, design=EDITED))
    assert visit.counts
    assert not replace(visit, evaluated=edited).counts


def test_a_scene_still_shows_its_example_when_the_reader_has_made_that_edit(visit, sheet):
    bare = visit.stop("bare").setup
    assert sheet(BODY, setup=bare).stops["bare"].setup == bare


def test_generated_tokens_change_neither_a_lessons_numbers_nor_what_it_hides(visit):
    led, home = visit.led_to(["bare"]), visit.evaluated.home
    for prompt in (home, led.stop("bare").setup, replace(home, text="私は猫が好き")):
        longer = replace(prompt, generated=(1, 2))
        assert led.bases_for(longer) == led.bases_for(prompt)
        assert led.hidden(longer) == led.hidden(prompt)
        assert led.whereabouts(longer) != "home"
