"""The Effects tab, the order of all heads, and the boards of the numbers that tabs compute."""

import asyncio
import html
import re
from dataclasses import replace

import numpy as np
import pytest

import anatomy
from anatomy.core.errors import SettingError, StepError
from anatomy.core.tabs import fitting
from anatomy.core.types import Cell, Design, Setup
from anatomy.engine import core, interventions, remote
from anatomy.engine.cache import run_of
from anatomy.engine.interventions import Direction
from anatomy.render.heatmap import number
from anatomy.tabs import overview
from anatomy.tabs.boards import Wanted
from anatomy.tabs.content import View, content_of, render
from anatomy.tabs.effects import maps
from anatomy.tabs.shared.measuring import Inquiry
from tests.explain.checks import assert_adds_up
from tests.tabs.test_table import drawn, through_json

INDUCTION = Setup(Design("induction"), "A B C D A B")
LINK = re.compile(
    r'data-link-step="([^"]+)" data-link-cell="([\d,]*)"[^>]*>(?:<rect.*?<text.*?>)?([^<]*)'
)


def ask(request, *arguments):
    return remote.result(request, remote.serve(remote.call(request, *arguments)))


def under(setup, every):
    return replace(setup, design=replace(setup.design, interventions=tuple(every)))


def links_in(form):
    return [*filter(None, [form.link]), *(link for part in form.parts for link in links_in(part))]


@pytest.mark.parametrize("preset", ["japanese-mini", "japanese-gpt", "translate", "tiny-moe"])
@pytest.mark.parametrize("tab", ["heads", "depth", "embeddings", "effects"])
def test_each_number_of_a_tab_opens_a_board_that_ends_in_it_and_whose_links_open(tab, preset):
    setup, content = Setup(Design(preset)), content_of(tab)
    options = content.options(View(setup, core.outline(setup), "en"))
    links = [link for link in LINK.findall(drawn(tab, preset)) if link[0].startswith(f"{tab}.")]
    by_step = {step: (index, text) for step, index, text in links}
    assert len(by_step) > 1
    for step, (index, text) in by_step.items():
        cell = Cell(html.unescape(step), tuple(map(int, filter(None, index.split(",")))))
        board = ask(content.board, setup, options, Wanted(cell, "en"))
        assert (board.cell, number(board.value)) == (cell, text)
        assert board.working, board.notes
        for working in board.working, *board.parts:
            assert_adds_up(working)
            for link in links_in(working.substituted)[:3]:
                if link.step.startswith(f"{tab}."):
                    opened = content.board(setup, options, Wanted(link, "ja"))
                    assert opened.working or opened.notes
                else:
                    assert core.derive(setup, link, "en").cell == link


@pytest.mark.parametrize("step", ["effects.", "effects.heads.7", "effects.x.0", "effects.direct.x"])
def test_a_number_that_the_tab_lacks_is_refused(step):
    with pytest.raises(StepError):
        content_of("effects").board(INDUCTION, Inquiry(5), Wanted(Cell(step, (0, 0)), "en"))


@pytest.mark.parametrize("against", ["", "A B E D A B"])
@pytest.mark.parametrize(
    "cell", [Cell("effects.heads.0", (1, 0)), Cell("effects.tokens.0", (0, 2))]
)
def test_a_square_applies_what_it_measured_and_leaves_the_maps_as_they_were(cell, against):
    inquiry = Inquiry(5, against=against)
    while (before := maps.advance(INDUCTION, inquiry)).left:
        pass
    setup = under(INDUCTION, ask(maps.toggled, INDUCTION, inquiry, cell))
    after = maps.advance(setup, inquiry)
    (shown,) = (each for each in before.maps if each.name == cell.step)
    assert np.log(run_of(setup).next_probs[2]) - before.before == pytest.approx(
        shown.values[cell.index]
    )
    assert after.now - after.before == pytest.approx(shown.values[cell.index]) and after.applied
    assert all((a.values == b.values).all() for a, b in zip(before.maps, after.maps, strict=True))
    assert maps.toggled(setup, inquiry, cell) == ()


def test_the_maps_fill_in_by_turns(monkeypatch):
    clock = iter(np.arange(0, 99, 0.15))
    monkeypatch.setattr(maps.time, "monotonic", lambda: next(clock))
    setup = Setup(Design("tiny-llama"), "I like")
    left = [maps.advance(setup, Inquiry(1, "flowers", "cats")).left for _ in range(4)]
    assert left == [8, 4, 2, 0]


@pytest.mark.parametrize(("sort", "first"), [("previous", 0), ("induction", 1), ("effect", 1)])
def test_all_heads_are_ranked_by_the_chosen_score(sort, first):
    found = ask(overview.request, INDUCTION, overview.OverviewOptions(sort, Inquiry(5)), "en")
    assert [layer for _, layer, _ in found.ranking] == [first, 1 - first]


def test_a_score_that_the_text_cannot_give_is_explained():
    assert "repeats a token" in drawn("overview", "japanese-gpt", sort="induction")


def test_a_direction_is_typed_as_words_or_as_numbers():
    setup, table = (
        Setup(text="私は猫が好き"),
        anatomy.load("japanese-mini").preset.weights["encoder.W_E"],
    )

    def added(step, *typed):
        made = ask(interventions.pushed, setup, step, (0, None), Direction(*typed))
        return run_of(under(setup, [made]))[step][0] - run_of(setup)[step][0]

    np.testing.assert_allclose(added("X", "猫", "はな", 2), 2 * (table[3] - table[4]), atol=1e-12)
    np.testing.assert_allclose(added("X", "", "猫", 1), -table[3], atol=1e-12)
    np.testing.assert_allclose(added("ffn_h", "０．５", "", -2), -1)
    for step, typed, cause in (
        ("ffn_h", "猫", "model’s dims"),
        ("X", "1, 2", "size 2"),
        ("X", "", "number"),
    ):
        with pytest.raises(SettingError, match=cause):
            added(step, typed, "", 1)


@pytest.mark.parametrize("preset", ["translate", "tiny-moe"])
def test_whichever_step_is_wholly_set_the_page_keeps_its_stages_and_draws_every_tab(preset):
    plain = Setup(Design(preset))
    before = core.outline(plain)
    tabs = [tab.name for tab in fitting(before.about) if tab.group == "inside" or tab.keeps_heatmap]
    for step in {entry.name.rpartition(".")[2]: entry for entry in before.steps}.values():
        made = interventions.set_to(plain, step.name, (None,) * len(step.shape), 0.0)
        outline = core.outline(setup := under(plain, [made]))
        assert outline.steps == before.steps
        assert (
            "by hand" in core.derive(setup, Cell(step.name, (0,) * len(step.shape)), "en").notes[0]
        )
        assert core.equations(setup, (step.name,))
        for tab in tabs:
            assert asyncio.run(render(tab, View(setup, outline, "en"), through_json))


@pytest.mark.parametrize(
    ("text", "value", "replaces"), [("A B C", "mean", True), ("A B E", 0.0, False)]
)
def test_a_try_replaces_only_one_on_the_same_words(text, value, replaces):
    earlier = interventions.set_to(INDUCTION, "X", (2, None), 1.0)
    later = interventions.set_to(replace(INDUCTION, text=text), "X", (2, None), value)
    assert later.replaces(earlier) == replaces


def test_a_mean_replaces_values_from_another_text_and_a_direction_is_added_to_them():
    where = INDUCTION, "X", (None, None)
    taken = interventions.taken_from(*where, replace(INDUCTION, text="A B E D A B"))
    assert interventions.set_to(*where, "mean").replaces(taken)
    assert not interventions.pushed(*where, Direction("K", "", 1)).replaces(taken)
