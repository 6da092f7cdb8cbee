"""Controls for lessons 30-34: a student's own trained model, and cheats at the design tasks."""

from dataclasses import replace

import pytest

import anatomy
from anatomy import Add
from anatomy.core.catalogue import LANGUAGES
from anatomy.core.types import Cell, Design, WeightEdit
from anatomy.course.files import library, reader
from anatomy.course.files.script import HOME
from anatomy.course.language.check import faults
from anatomy.engine import course
from anatomy.engine.cache import run_of
from anatomy.presets.library import to_json

TASKS = [(lang, str(id)) for lang in LANGUAGES for id in range(33, 38)]


def posed(category, id, lang):
    script = reader.read(library.items(category, lang)[id].text).script
    return script, course.pose(Design(), script, "")[2]


def changed(setup, **changes):
    return replace(setup, design=replace(setup.design, **changes))


def test_33_reads_a_students_own_model_and_its_claims_hold_there():
    trained = anatomy.train(task="patterns", like="induction").model
    text = "K C H E B G K C"
    wanted = trained.run(text, patch={"0.attn_out": "mean"})["next_probs"]
    place = trained.preset.tokenizers["decoder"].vocabulary.index("H")
    for lang in LANGUAGES:
        script, home = posed("lesson", "33", lang)
        own = replace(home, design=Design(preset_file=to_json(trained.preset)), text="A B C A")
        found = course.read(own, script, HOME, lang)
        assert list(faults(script, HOME, found)) == []
        shown = dict(zip((x.rule.text for x in script.spans[HOME]), found.facts, strict=True))
        assert shown["next_probs[H]@first"].text == f"{wanted[place]:.3f}"


@pytest.mark.parametrize(("lang", "id"), TASKS)
def test_a_task_refuses_a_result_that_is_set_by_hand_or_helped_by_an_edit(lang, id):
    script, home = posed("exercise", id, lang)
    solution = course.read(home, script, HOME, lang).stops[script.question.solution].setup
    solved = run_of(solution)

    def passes(setup):
        return all(course.key(setup, script, lang).passed)

    def by_hand(patch):
        return tuple(run_of(home).model.run(home.text, patch=patch).interventions)

    assert passes(solution)
    for step in ("logits", "next_probs", "1.Y", "1.residual2"):
        assert not passes(changed(home, interventions=by_hand({step: solved})))
    extra = (*solution.design.interventions, *by_hand({"logits": Add(1)}))
    assert not passes(changed(solution, interventions=extra))
    assert not passes(changed(solution, source=solved.model.source + "\n"))
    weight = WeightEdit(Cell("decoder.W_U", (0, 0)), float(solved["W_U"][0, 0]) + 1e-6)
    assert not passes(changed(solution, weight_edits=(weight,)))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(("id", "cells"), [("34", "0.attn_out[1]"), ("36", "1.V")])
def test_a_patching_task_refuses_values_that_are_not_the_second_texts(lang, id, cells):
    script, home = posed("exercise", id, lang)
    solution = course.read(home, script, HOME, lang).stops[script.question.solution].setup
    (swap,) = solution.design.interventions
    values = 1.01 * run_of(solution)[swap.step][tuple(span.places for span in swap.spans)]
    forged = run_of(home).model.run(home.text, patch={cells: values.squeeze()}).interventions
    passed = course.key(changed(home, interventions=tuple(forged)), script, lang).passed
    assert passed == (True, True, False)
