"""Lessons 30-34 and their exercises, done by following their instructions."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.devices import drop
from tests.browser.driving import PATIENCE_MS, settle
from tests.browser.test_course import click, download, tab
from tests.browser.test_experiments import intervene, listed, press
from tests.browser.training import trained_model


def failed_conditions(page):
    click(page, "#course-check")
    return page.locator("#lesson .course-failed").count()


def test_a_students_own_ablation_leaves_the_lessons_claims_standing(open_page):
    page = open_page("lesson=30&lang=en")
    before = page.inner_text("#lesson ol")
    intervene(page, "first", "zero")
    expect(page.locator("#interventions")).to_contain_text("1.attn_out[1] = 0")
    expect(page.locator("#lesson .course-head .notice")).to_be_visible()
    assert page.inner_text("#lesson ol") == before
    assert page.locator("#lesson .notice.bad").count() == 0


def test_a_task_is_solved_by_clicking_the_map_and_marked_from_the_saved_file(open_page):
    page = open_page("exercise=33&lang=en")
    for square, left in (("0,0", 2), ("0,1", 1), ("1,0", 0)):
        click(page, f"[data-link-step^='effects.heads'][data-link-cell='{square}']")
        assert bool(failed_conditions(page)) == bool(left)
    tab(page, "progress")
    drop(
        page, {"mine.json": download(page, "[data-action='course.save']").decode()}, onto="#dialog"
    )
    sheet = download(page, "[data-action='course.export']").decode()
    [row] = csv.DictReader(io.StringIO(sheet))
    assert (row["Exercise 33"], row["Notes"]) == ("1", "")


def test_a_task_is_solved_with_values_from_a_pinned_scene(open_page):
    page = open_page("exercise=36&lang=en")
    click(page, "#lesson [data-action='course.follow']")
    click(page, "[data-action='editing.intervening']")
    page.select_option("#intervene-kind", "pinned")
    click(page, "#intervene [data-action='editing.pin']")
    click(page, "[data-action='course.back']")
    page.locator("#canvas [data-name='decoder.1.V'] [data-cell]").first.click()
    settle(page)
    intervene(page, "whole", "pinned")
    assert failed_conditions(page) == 0


@pytest.mark.parametrize(
    ("lang", "plus", "minus", "times"),
    [("en", "wooden", "furry", "0.5"), ("ja", "好き", "本", "0.4")],
)
def test_a_task_is_solved_by_adding_a_direction(open_page, lang, plus, minus, times):
    page = open_page(f"exercise=37&lang={lang}")
    intervene(page, "whole", "add", plus=plus, minus=minus, times=times)
    assert failed_conditions(page) == 0


def test_the_numbers_of_lesson_33_become_those_of_the_model_that_the_student_trains(open_page):
    page = open_page("lesson=33&lang=en")
    page.click("#train-start")
    expect(page.locator("#train-step")).to_contain_text("800 of 800", timeout=PATIENCE_MS)
    settle(page)
    run = trained_model(page).run("K C H E B G K C", patch={"0.attn_out": "mean"})
    chance = run.next_probs[run.labels("next_probs", 0).index("H")]
    expect(page.locator("#lesson ol")).to_contain_text(f"H has {chance:.3f}")
    click(page, "#lesson ol [data-action='course.follow']")
    assert trained_model(page).preset.origin == "trained"
    assert page.locator("#lesson .notice.bad").count() == 0


def test_a_scenes_patch_comes_back_with_reload_back_and_forward(open_page):
    page = open_page("lesson=30&lang=en")
    zero, mean = ["1.attn_out[1] = 0"], ["1.attn_out[1] = its mean over the tokens"]
    for words in ("it has", "Set the same head to its mean over the tokens"):
        page.locator("#lesson").get_by_text(words, exact=True).click()
        settle(page)
    lesson = page.inner_text("#lesson ol")
    moves = (page.reload, mean), (page.go_back, zero), (page.go_back, []), (page.go_forward, zero)
    for move, patches in (*moves, (page.reload, zero), (page.go_forward, mean)):
        move()
        settle(page)
        assert listed(page) == patches
        assert page.inner_text("#lesson ol") == lesson

    press(page, "#intervention-0")  # it is now the reader's own work
    assert "scene=" not in page.url
    page.reload()
    settle(page)
    assert listed(page) == mean and not page.is_checked("#intervention-0")


def test_an_address_opens_a_lessons_scene_but_not_a_tasks_solution(open_page):
    page = open_page("lesson=30&scene=both&lang=en")
    assert (listed(page), page.input_value("#text")) == (["1.attn_out = 0"], "a big stick")
    for address in ("exercise=33&scene=one", "lesson=30&scene=nowhere"):
        for more in ("", "&preset=english-gpt&text=a wooden bat"):
            page = open_page(f"{address}{more}&lang=en")
            assert listed(page) == [] and "scene=" not in page.url


def test_only_a_task_that_changes_code_or_weights_offers_the_editor(open_page):
    for exercise, count in (("33", 0), ("9", 1)):
        page = open_page(f"exercise={exercise}&lang=en")
        assert page.locator("#lesson [data-action='editing.open']").count() == count
