import asyncio
import random
from dataclasses import replace

import pytest

from anatomy.core.catalogue import say
from anatomy.core.types import Cell, Design, WeightEdit
from anatomy.course.files import library, reader
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME
from anatomy.course.language.evaluated_lesson import EvaluatedLesson
from anatomy.course.layout import questions as asking
from anatomy.course.layout.prose import ProseContext
from anatomy.course.layout.worksheet import needs_screen, worksheet
from anatomy.course.marking import marks, progress, records
from anatomy.course.marking.answers import mark
from anatomy.course.marking.progress import Progress, Record
from anatomy.engine import course

TEXT = """---
format: 1
let cell: W_Q[2, 1]
---
# Mine
Some prose.
## Question
What is it?
```answer
answer: cell + 1
```
> Because.
"""
FIVE = Design(weight_edits=(WeightEdit(Cell("encoder.0.W_Q", (2, 1)), 5.0),))
MINE = Item("lesson", "lesson.md", TEXT, True, FIVE)
OTHER = replace(MINE, text=TEXT.replace("+ 1", "+ 2"))


def sheet_of(item, seed="s", lang="en"):
    lesson = reader.read(item.text)
    text, chosen, home = course.pose(item.design, lesson.script, f"{seed} {item.name}")
    script = lesson.script.variant(text, chosen)
    return EvaluatedLesson(
        item, lesson, script, home, {HOME: course.read(home, script, HOME, lang)}
    )


def marked(handed, *items):
    async def key_of(item, seed, _):
        return sheet_of(item, seed).key

    return asyncio.run(marks.marked([("f.json", each) for each in handed], items, key_of, "en"))


def reworded(old, new):
    return replace(MINE, text=TEXT.replace(old, new))


@pytest.mark.parametrize(
    "other",
    [
        OTHER,
        reworded("What", "How much"),
        reworded("[2, 1]", "[2, 2]"),
        replace(MINE, design=Design()),
    ],
    ids=["answer", "wording", "let", "weights"],
)
def test_another_question_under_the_same_file_name_has_its_own_record(other):
    answered = Progress("s", "", {records.record_name(MINE): Record(("6",), True)})
    assert records.kept(answered, other) == Record()
    [row] = marked([answered], other, MINE)
    assert (row.tries, row.notes) == ({records.record_name(MINE): 1}, ())
    [row] = marked([answered], other)
    assert (row.tries, len(row.notes)) == ({}, 1)


def test_a_record_outlasts_changes_outside_the_question_and_its_name_never_changes():
    changes = (
        ("Mine", "Ours"),
        ("Some prose.", "More\n\n{X[0, 0]}"),
        ("Because", "So"),
        ("let", "let n: 1\nlet"),
    )
    names = {records.record_name(reworded(*change)) for change in changes}
    assert names == {records.record_name(MINE)} == {"lesson lesson.md 92cc76e0a3"}


def test_a_version_1_record_keeps_its_mark_and_is_not_taken_for_another_lessons():
    old = Progress("s", "", {"lesson lesson.md": Record(("1", "6"), True)})
    assert records.judged(old, MINE, sheet_of(MINE).key).is_right
    assert records.judged(old, OTHER, sheet_of(OTHER).key) == Record()
    assert marked([old], OTHER, MINE)[0].tries == {records.record_name(MINE): 2}


@pytest.mark.parametrize("seed", range(30))
def test_the_page_says_right_exactly_when_marks_gives_the_mark(seed):
    draw, sheet, state = random.Random(seed), sheet_of(MINE), Progress("s")
    for _ in range(5):
        record, answer = records.judged(state, MINE, sheet.key), draw.choice(["6", "1", "2", None])
        verdict = mark(sheet.key, answer, "en") if answer else None
        if verdict is None:
            record = replace(record, is_shown=True)
        elif draw.random() < 0.7:  # otherwise an edit has changed the run
            record = record.tried(answer, verdict.is_right)
        state = state.with_record(records.record_name(MINE), record)
        attempt = asking.Attempt(records.judged(state, MINE, sheet.key), answer or "", verdict)
        said = asking.form(sheet.lesson.section("question"), sheet, attempt, ProseContext("en", {}))
        assert ("notice good" in said) == (marked([state], MINE)[0].totals[0] == 1)


def test_every_file_gets_a_row_unless_it_is_there_already():
    alike = Progress("classa", "", {"lesson 1": Record(("5",))})
    table = marks.joined([], marked([alike, alike]))
    assert len(table) == len(marks.joined(table, marked([alike]))) == 2
    assert len(marks.joined(table, marked([replace(alike, id="other")]))) == 3


@pytest.mark.parametrize(
    ("here", "loaded", "is_sure"),
    [
        (("Aya", "1"), ("Ken", "2"), False),
        (("Aya", "1"), ("Ken", "1"), False),
        (("Aya", "1"), ("", "2"), False),
        (("", ""), ("", ""), False),
        (("", "1"), ("Aya", "1"), True),
        (("山田 花子", "1"), ("山田　花子", "2"), True),
    ],
)
def test_files_merge_unasked_only_when_they_are_surely_one_persons(here, loaded, is_sure):
    a, b = (
        Progress("s", name, {q: Record(("1",))}, id)
        for (name, id), q in ((here, "a"), (loaded, "b"))
    )
    assert progress.may_merge(a, b) == is_sure


def test_merging_never_puts_a_shown_answer_in_the_place_of_a_right_one():
    right = Progress("s", "", {"a": Record(("1",), True)})
    shown = Progress("s", "", {"a": Record(("2", "3"), False, True)})
    assert (
        progress.merged(right, shown).records
        == progress.merged(shown, right).records
        == right.records
    )


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_a_worksheet_leaves_out_what_needs_the_screen(lang):
    sheets = [sheet_of(item, lang=lang) for item in library.items("exercise", lang).values()]
    left_out = [int(s.item.id) for s in sheets if needs_screen(s)]
    assert left_out == [9, 11, 12, 14, 16, 24, *range(33, 38)]
    paper = worksheet(sheets, "s", lang)
    for sheet in sheets:
        title = f"{say(lang, 'course.exercise_number', id=sheet.item.id)} ·"
        assert paper.count(title) == (0 if needs_screen(sheet) else 2)
    assert needs_screen(sheet_of(reworded("W_Q[2, 1]", "max(each(X[0, 0]))")))


def test_choices_are_not_lettered(sheet):
    paper = worksheet(
        [sheet("## Question\nWhich?\n\n- [ ] B\n- [ ] D\n- [x] H\n- [ ] K")], "s", "en"
    )
    questions, key = paper.split("Answer key")
    assert 'type="A"' not in questions
    assert "</strong> H<" in key
