"""What a student is told and what the teacher's table gives, away from the plain path."""

import csv
import io

import pytest

from anatomy.core.catalogue import say
from anatomy.core.types import Design, Setup
from anatomy.course.marking import progress
from anatomy.course.marking.progress import Progress, Record
from anatomy.work.format import Work, from_link, to_link
from tests.browser.driving import settle, visit
from tests.browser.test_course import click, download, tab

LESSON = """---
format: 1
show: W_Q[2, 1]
---
# {title}
## Question
Add {n} to [this weight]{{W_Q[2, 1]}}.
```answer
answer: W_Q[2, 1] + {n}
```
"""
FIRST = Record(("本と小説と読む",), True)


def set_weight(page, value):
    page.fill("#board-tools input", str(value))
    page.press("#board-tools input", "Enter")
    settle(page)


def answer(page, text):
    page.fill("#lesson input[name=answer]", text)
    click(page, "#course-check")
    return page.inner_text("#course-feedback")


def write(page, title, n):
    tab(page, "write")
    click(page, "#dialog .primary[data-action='course.write']")
    page.fill("#course-source", LESSON.format(title=title, n=n))
    settle(page)


def shared(page):
    click(page, "[data-action='course.share']")
    link = page.input_value("#editing-link").partition("#")[2]
    page.keyboard.press("Escape")
    return link


def saved(page):
    tab(page, "progress")
    data = download(page, "[data-action='course.save']")
    page.keyboard.press("Escape")
    return data


def pick(page, action, *files):
    with page.expect_file_chooser() as chooser:
        page.click(f"[data-action='course.{action}']")
    name = "progress-classa.json"
    chooser.value.set_files([{"name": name, "mimeType": "text/json", "buffer": f} for f in files])
    settle(page)


def marks(page, *files):
    tab(page, "marks")
    pick(page, "mark", *files)
    page.wait_for_selector("#course-marks table")
    text = download(page, "[data-action='course.export']").decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def hold(page, selector, milliseconds):
    """A press as long as a person's."""
    page.locator(selector).click(delay=milliseconds)
    settle(page)


def test_own_lessons_keep_their_models_and_their_marks(open_page):
    teacher = open_page("step=W_Q&cell=2,1&lang=en")
    set_weight(teacher, 5)
    write(teacher, "Draft", 7)
    write(teacher, "One", 1)
    click(teacher, "[data-action='course.try']")
    tab(teacher, "exercise")
    click(teacher, "#dialog [data-item='exercise 3']")
    teacher.reload()
    settle(teacher)
    tab(teacher, "write")
    click(teacher, "#dialog li:has-text('One') button")
    first = shared(teacher)
    assert list(from_link(first.removeprefix("share=")).lessons) == ["lesson-2.md"]
    lessons = {"lesson-2.md": LESSON.format(title="Two", n=2)}
    second = f"share={to_link(Work(Setup(), keys={'lesson': 'lesson-2.md'}, lessons=lessons))}"

    student = open_page(f"{first}&lang=en")
    set_weight(student, 8)
    assert say("en", "course.ask.unmarked") in answer(student, "9")
    click(student, "[data-action='course.back']")
    visit(student, "exercise=2")
    tab(student, "lesson")
    click(student, "#dialog [data-item='lesson lesson-2.md']")
    assert say("en", "course.ask.right") in answer(student, "6")
    visit(student, second)
    assert student.inner_text("#course-title") == "Two"
    assert student.inner_text("#course-feedback") == ""
    answer(student, "99")
    click(student, "[data-action='course.show']")
    shown = student.inner_text(".course-key p").split()[-1]
    assert say("en", "course.ask.unmarked") in answer(student, shown)

    visit(teacher, second)
    [row] = marks(teacher, saved(student))
    assert (row["One"], row["Two"], row["Right"], row["Notes"]) == ("1", "0", "1", "")


def test_a_lessons_code_waits_for_consent_even_where_the_work_has_none(open_page):
    lesson = LESSON.format(title="Coded", n=1), Design(recipe="preset = 1 / 0")
    page = open_page(f"share={to_link(Work().with_lessons({'a.md': lesson}))}&lang=en")
    tab(page, "lesson")
    click(page, "#dialog [data-item='lesson a.md']")
    assert page.inner_text(".course-code") == "preset = 1 / 0"
    click(page, "#dialog button[value=no]")
    page.wait_for_selector("#message :text('not agreed')")
    assert not page.workers


def test_no_students_answers_are_hidden_mixed_or_dropped(open_page):
    page = open_page("lesson=1&seed=mine&lang=en")
    assert say("en", "course.ask.right") in answer(page, "3, 4, 13 and 16")
    visit(page, "lesson=1&seed=classa")
    assert "seed mine" in page.inner_text("#message")
    assert "seed" not in page.url
    answer(page, "猫")
    tab(page, "progress")
    page.fill("#course-student", "Aya")
    ken = progress.to_file(Progress("classa", "Ken", {"lesson 1": FIRST})).encode()
    pick(page, "load", ken)
    click(page, "#dialog button[value=apart]")
    page.wait_for_selector("#course-others :text('Aya')")
    assert page.input_value("#course-student") == "Ken"
    click(page, "#course-others li:has-text('Aya') button")
    aya = progress.from_file(saved(page))
    assert (aya.student, aya.records) == ("Aya", {"lesson 1 english": Record(("猫",))})

    nameless = [Progress("classa", "", {"lesson 1": each}) for each in (FIRST, Record(("猫",)))]
    rows = marks(page, *(progress.to_file(each).encode() for each in nameless))
    assert [row["Right"] for row in rows] == ["1", "0"]


def test_an_answer_is_kept_under_its_own_seed_when_another_tab_has_changed_it(open_page):
    page = open_page("exercise=2&seed=a&lang=en")
    other = page.context.new_page()
    other.goto(page.url.partition("#")[0] + "#seed=b&lesson=1")
    settle(other)
    answer(page, "99")
    handed = progress.from_file(saved(page))
    assert (handed.seed, list(handed.records)) == ("a", ["exercise 2 english"])


@pytest.mark.parametrize("milliseconds", [0, 100, 600])
def test_a_press_just_after_typing_a_seed_is_not_lost(shared_page, milliseconds):
    page, seed = shared_page, f"press{milliseconds}"
    visit(page, "exercise=2&lang=en")
    tab(page, "progress")
    page.fill("#course-seed", seed)
    with page.expect_download() as file:
        hold(page, "[data-action='course.save']", milliseconds)
    assert progress.from_file(file.value.path().read_bytes()).seed == seed
    page.fill("#course-seed", f"{seed}b")
    hold(page, "#course-tab-worksheet", milliseconds)
    page.evaluate("""() => {
        window.printed = [];
        window.print = () => printed.push(document.querySelector("#course-paper .row").textContent);
    }""")
    page.fill("#course-sheet-seed", seed)
    hold(page, "[data-action='course.print']", milliseconds)
    assert page.evaluate("printed") == [f"Seed: {seed}Name"]
    page.keyboard.press("Escape")


@pytest.mark.parametrize(
    ("control", "result"),
    [
        ("#course-deeper summary", "#course-deeper[open]"),
        (".course-choices label:nth-child(2) span", "#course-choice-1:checked"),
        ("#course-check", "#course-feedback .notice"),
        ("#lesson .course-top [data-action='course.open']", "#dialog[open]"),
    ],
)
def test_a_control_that_is_replaced_and_moved_under_a_press_acts_once(shared_page, control, result):
    page = shared_page
    visit(page, "lesson=2&lang=en")
    visit(page, "lesson=15&lang=en")
    page.evaluate("document.querySelector('#course-deeper').open = false")
    page.hover(control)
    page.mouse.down()
    page.evaluate("lesson.innerHTML = '<p>Moved</p><p>down</p>' + lesson.innerHTML")
    page.wait_for_timeout(120)
    page.mouse.up()
    page.wait_for_selector(result)
    settle(page)
    assert page.locator(result).count() == 1
    page.keyboard.press("Escape")


def test_a_press_that_slides_off_its_control_does_nothing(shared_page):
    page = shared_page
    visit(page, "lesson=2&lang=en")
    page.hover("#course-next")
    page.mouse.down()
    page.hover("#course-title")
    page.mouse.up()
    settle(page)
    assert "lesson=2" in page.url


def test_an_own_lesson_can_take_the_pages_edits_and_be_deleted(open_page):
    page = open_page("lang=en&step=W_Q&cell=2,1")
    write(page, "Mine", 1)
    page.keyboard.press("Escape")
    set_weight(page, 5)
    tab(page, "write")
    click(page, "#dialog .link[data-action='course.write']")
    click(page, "[data-action='course.adopt']")
    assert page.inner_text("#course-model") == ""
    assert f"{say('en', 'course.ask.right_answer')} 6" in page.inner_text("#course-preview")

    click(page, "[data-action='course.delete']")
    click(page, "#dialog button[value=yes]")
    assert say("en", "course.write.intro") in page.inner_text("#dialog")
    assert "Mine" not in page.inner_text("#dialog")
