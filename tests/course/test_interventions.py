"""Interventions in lessons: `patch` lines, the functions that measure effects, and marking."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

import anatomy
from anatomy.core.types import Cell, Design, Setup, WeightEdit
from anatomy.course.files import reader
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME
from anatomy.course.language.environment import Environment
from anatomy.course.language.interpreter import evaluate
from anatomy.course.layout.worksheet import needs_screen, worksheet
from anatomy.course.marking import marks, progress, records
from anatomy.course.marking.progress import Progress, Record
from anatomy.engine import course
from anatomy.engine.cache import run_of

TEXT, OTHER = "the furry bat", "the wooden bat"
GPT = f"preset: english-gpt\ntext: {TEXT}"
SECOND = f"```scene other\ntext: {OTHER}\n```\n"


@pytest.fixture(scope="module")
def gpt():
    return anatomy.load("english-gpt")


@pytest.fixture
def value(sheet):
    def of(source, settings=GPT, body=SECOND, design=None):
        made = sheet(body, settings)
        base = replace(made.home, design=design or made.home.design)
        return evaluate(Environment(made.script, run_of, base), source, HOME)[0].array

    return of


def by_hand(patch, text=TEXT, preset="english-gpt"):
    made = anatomy.load(preset).run(text, patch=patch).interventions
    return Design(preset, interventions=tuple(made))


@pytest.mark.parametrize(
    ("line", "cells", "expected"),
    [
        ("0.attn_out[1] = 0", np.s_[1], lambda old, other: 0),
        ("0.attn_out［１］＝０", np.s_[1], lambda old, other: 0),
        ("0.attn_out=-2", np.s_[:], lambda old, other: -2),
        ("0.attn_out[1] = mean", np.s_[1], lambda old, other: old[1].mean(axis=0)),
        ("0.attn_out[:, bat] = @other", np.s_[:, 2], lambda old, other: other[:, 2]),
        ("0.attn_out[0, 1:, 2:4] = [5, 6]", np.s_[0, 1:, 2:4], lambda old, other: [5, 6]),
        ("0.attn_out[0, -1] = 2 * 0.attn_out[1, 0, :]", np.s_[0, 2], lambda old, _: 2 * old[1, 0]),
        ("0.attn_out[0] += 0.attn_out[0, 2, :]@other", np.s_[0], lambda old, o: old[0] + o[0, 2]),
        ("0.attn_out[0] = mean(0.attn_out)", np.s_[0], lambda old, other: old.mean()),
        ("one = 7\nlet one: 0.attn_out[1, 1, 1]", np.s_[1, 1, 1], lambda old, other: 7),
    ],
)
def test_a_patch_line_changes_its_cells_and_no_others(gpt, value, line, cells, expected):
    old, other = (gpt.run(text)["0.attn_out"] for text in (TEXT, OTHER))
    wanted = old.copy()
    wanted[cells] = expected(old, other)
    assert np.allclose(value("0.attn_out", f"{GPT}\npatch: {line}"), wanted)


def test_patch_lines_apply_in_order_and_a_scene_adds_to_the_lessons(gpt, value):
    settings, scene = f"{GPT}\npatch: X = 1\npatch: X += 2", "```scene s\npatch: X += 2\n```"
    assert (value("X", settings, scene) == 3).all()
    assert (value("X@s", settings, scene) == 5).all()


def test_a_lesson_written_on_its_own_patch_does_not_apply_it_twice(sheet):
    made = sheet("", f"{GPT}\npatch: X += 2")
    assert course.pose(made.home.design, made.script, "")[2] == made.home


def test_scenes_follow_the_pages_interventions_but_the_original_and_a_preset_do_not(gpt, value):
    body = SECOND + "```scene own\npreset: english-gpt\n```"
    on_page = {"body": body, "design": by_hand({"0.Y": 0})}
    assert not value("0.Y@other", **on_page).any()
    assert not value("each(0.Y)", **on_page).any()
    for scene in ("own", "original"):
        assert np.array_equal(value(f"0.Y@{scene}", **on_page), gpt.run(TEXT)["0.Y"])


def test_the_original_takes_a_patch_from_a_scene_that_the_reader_has_not_changed(gpt, value):
    found = value("1.Y@original", f"{GPT}\npatch: 1.Y = @other", design=by_hand({"X": 0}))
    assert np.array_equal(found, gpt.run(OTHER)["1.Y"])


def test_generation_keeps_a_patch_for_the_new_tokens(sheet):
    made = sheet("{generate(3)}", "preset: induction\ntext: A B C A\npatch: logits[:, L] += 99")
    assert made.readings[HOME].facts[0].text == "L L L"


def test_the_maps_are_the_changes_that_whole_patched_runs_give(gpt, value):
    sleeps, breaks = map(gpt.preset.tokenizers["decoder"].vocabulary.index, ("sleeps", "breaks"))

    def lead(patch=None):
        row = gpt.run(TEXT, patch=patch)["logits"][-1]
        return row[sleeps] - row[breaks]

    def ln_p(patch=None):
        return np.log(gpt.run(TEXT, patch=patch)["probs"][1, sleeps])

    options, other = '"sleeps", minus="breaks", against=@other', gpt.run(OTHER)
    found = value(f"[head_effects({options})[1, 0], token_effects({options})[0, furry]]")
    patches = {"1.attn_out[0]": other}, {"0.residual2[1]": other}
    assert found == pytest.approx([lead(patch) - lead() for patch in patches])
    zeroed = value('head_effects("sleeps", token=furry)[0, 1]')
    assert zeroed == pytest.approx(ln_p({"0.attn_out[1]": 0}) - ln_p())
    assert value('sum(direct(best(next_probs), minus="breaks"))') == pytest.approx(lead())


def test_a_map_takes_the_second_text_without_the_pages_interventions(gpt, value):
    found = value('head_effects("sleeps", against=@other)', design=by_hand({"0.Y": 0}))
    assert np.allclose(found, gpt.effects(TEXT, "sleeps", against=OTHER, patch={"0.Y": 0}).heads)


def test_direct_parts_and_scores_are_found_by_name(value):
    settings = "preset: induction\ntext: A B C D A B"
    assert value('best(direct("C")) == "1.Y head 0"', settings, "")
    scores = value('[head_scores("previous"), head_scores("induction")]', settings, "")
    assert scores.round().tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("patches()", 4),
        ("patches(0.attn_out)", 2),
        ("patches(0.attn_out[1])", 1),
        ("patches(0.attn_out[1, bat])", 0),
        ("patches(0.attn_out[0], X)", 2),
        ('patches(how="zero")', 2),
        ('patches(0.attn_out, how="mean")', 1),
        ('patches(how="add")', 1),
        ("patched(X)", 16),
        ("patched(X[:, 0:4])", 4),
        ("patched(1.Y)", 0),
        ("edits()", 2),
    ],
)
def test_a_designs_changes_can_be_counted(gpt, value, source, count):
    design = by_hand({"0.attn_out[0]": 0, "0.attn_out[1]": "mean", "X[bat]": anatomy.Add(1)})
    (misfit,), (off,) = by_hand({"1.Y[1]": 0}, OTHER).interventions, by_hand({"E": 0}).interventions
    design = replace(
        design,
        interventions=(*design.interventions, misfit, replace(off, is_on=False)),
        weight_edits=(WeightEdit(Cell("decoder.W_U", (0, 0)), 1.0),),
        source=gpt.source + "\n",
    )
    assert value(source, design=design) == count


def test_maps_count_towards_a_lessons_limits_once_each(problems):
    settings = f"preset: induction\ntext: {'A B C ' * 10}"
    assert problems('{max(token_effects("A"))} ' * 12, settings) == []
    many = " ".join(f'{{max(token_effects("A", token={n}))}}' for n in range(12))
    assert "more computation" in problems(many, settings)[0][1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("```scene s\npatch: X\n```", "“patch” takes"),
        ("```scene s\npatch: X += mean\n```", "“patch” takes"),
        ("```scene s\npatch: 0.W_Q = 0\n```", "is a weight"),
        ("```scene s\npatch: X[0, 0, 0] = 0\n```", "one index for each axis"),
        ("```scene s\npatch: X = [1, 2]\n```", "have the size 2"),
        ("```scene s\npatch: X = 0 / 0\n```", "no value"),
        ("```scene s\npatch: X = @nowhere\n```", "no scene"),
        ("```scene s\npatch: X = @t\n```\n```scene t\ntext: I like\n```", "do not line up"),
        ("```scene s\nset: 0.W_Q[0] = 1\n```", "one cell"),
        ('{max(head_effects("dog"))}', "dog"),
        ('{max(head_effects("cat", against=3))}', "cannot take"),
        ('{max(head_effects("cat", other=3))}', "cannot take"),
        ('{max(head_scores("last"))}', "induction"),
        ('{patches(how="swap")}', "zero"),
        ("{patched(1 + 1)}", "must be a step"),
    ],
)
def test_a_mistake_is_reported_with_its_cause(problems, body, cause):
    [(_, message)] = problems(body, GPT)
    assert cause in message


def test_a_real_models_patches_wait_until_it_is_opened(problems):
    real = "```scene real\npreset: distilbert/distilgpt2\n```\n```scene s\npatch: X = 0\n```"
    assert problems(f"## Real model\n{real}") == []


@pytest.mark.parametrize("typed", ["the wooden bat", '"the wooden bat"', "「the wooden bat」"])
def test_a_views_value_may_have_spaces(typed):
    lesson = reader.read(f'---\nformat: 1\nview: embeddings a={typed} b="x c=1" c==\n---\n# T')
    assert lesson.script.scenes[HOME].view_keys == {"a": OTHER, "b": "x c=1", "c": "="}


TASK = f"""---
format: 1
{GPT}
---
# Task
## Question
Do it.
```answer
passes: next_probs[sleeps] < 0.65 and edits() == 0 and patches(1.attn_out) == patches() == 1
solution: cut
```
```scene cut
patch: 1.attn_out[1] = 0
```
"""


def test_a_task_is_marked_from_the_interventions_in_a_progress_file():
    item, script = Item("exercise", "1", TASK), reader.read(TASK).script

    async def key_of(_, __, design):
        return course.key(
            records.marked_run(script, Setup(Design("english-gpt"), TEXT), design), script, "en"
        )

    def handed(design):
        saved = progress.to_file(Progress("s", "", {item.name: Record(("",), True, False, design)}))
        return "f.json", progress.from_file(saved.encode())

    files = [handed(by_hand({cells: 0})) for cells in ("1.attn_out[1]", "logits")]
    rows = asyncio.run(marks.marked(files, [item], key_of, "en"))
    assert [row.tries[item.name] for row in rows] == [1, 0]


@pytest.mark.parametrize(("more", "is_passed"), [("", False), (" and patches() == 1", True)])
def test_interventions_pass_only_a_task_that_speaks_of_them(sheet, more, is_passed):
    made = sheet(f"## Question\n```answer\npasses: next_probs[sleeps] < 0.1{more}\n```", GPT)
    run = records.marked_run(made.script, made.home, by_hand({"logits": 0}))
    assert course.key(run, made.script, "en").passed == (is_passed,)


def test_an_own_lessons_record_depends_on_the_interventions_that_decide_its_answer():
    item = Item("lesson", "mine.md", TASK, True, Design("english-gpt"))
    zero = by_hand({"X": 0})
    off = replace(zero, interventions=(replace(zero.interventions[0], is_on=False),))
    others = [
        replace(item, design=zero),
        replace(item, design=by_hand({"X": 1})),
        replace(item, text=TASK.replace(GPT, f"{GPT}\npatch: X = 0")),
    ]
    assert len({records.record_name(each) for each in (item, *others)}) == 4
    assert records.record_name(replace(item, design=off)) == records.record_name(item)
    assert records.record_name(item) == "lesson mine.md 1f073f1d5b"  # as before there were any


def test_a_worksheet_states_a_lessons_patch_and_leaves_out_a_question_on_a_map(sheet):
    def asking(answer):
        body = f"## Question\nWhat?\n```answer\nanswer: {answer}\n```"
        return sheet(body, f"{GPT}\npatch: 0.attn_out[1] = 0")

    assert "0.attn_out[1] = 0" in worksheet([asking("0.Y[0, 0]")], "s", "en")
    assert needs_screen(asking('head_effects("is")[0, 0]'))
