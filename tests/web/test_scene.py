import gzip
import random
import re
from dataclasses import replace
from urllib.parse import quote

import pytest

from anatomy.core.errors import StepError
from anatomy.core.types import Cell, Design, Sampling, Setup, WeightEdit
from anatomy.engine import design
from anatomy.engine.cache import model_of, run_of
from anatomy.presets import library
from anatomy.tabs import overview
from anatomy.tabs.content import View
from web.app import address, windowing
from web.app.state import State
from web.canvas import markup as screen
from web.first_view import compose_here, first_view

LONG = "私は猫が" * 16


def scene_of(named=(), last=None, **fields):
    return compose_here(State(**fields), named, last)


def read(fragment, current=None):
    return address.read(address.keys(fragment), current or State())


def test_any_text_survives_the_address():
    rng = random.Random(0)
    for _ in range(200):
        text = "".join(rng.choices('猫 　&=#%+\n"<é😀;,20', k=rng.randint(1, 12)))
        setup = Setup(Design("a/b"), text, text, (3, 0), Sampling(0.0, 4, 0.9))
        state = State(setup, "en", "attn", (1, 2, 3), "Q", 1, "depth", "row", {"lesson": text})
        fragment = address.write(state)
        assert read(fragment) == read(quote(fragment, safe="#%&=")) == (state, None)


@pytest.mark.parametrize(
    "bad", ["cell=a", "cell=-1", "cell=1,,2", "head=1e99", "lang=fr", "view=x", "top_k=0.5"]
)
def test_a_bad_value_is_named_and_the_rest_is_kept(bad):
    state, problem = read(f"step=Q&{bad}")
    assert state == State(step="Q") and bad in str(problem)


def test_edits_last_as_long_as_the_preset():
    edited = State(Setup(Design(source="pass")))
    assert read("step=Q", edited)[0].setup.design.source == "pass"
    assert read("preset=random", edited)[0].setup.design == Design("random")


def test_a_window_always_holds_the_selected_cell_and_stays_small():
    rng = random.Random(1)
    for _ in range(500):
        shape = tuple(rng.choice([1, 5, 33, 64, 50257]) for _ in range(rng.randint(1, 4)))
        corner, cell = (tuple(map(rng.randrange, shape)) for _ in range(2))
        lead, window = windowing.frame(shape, windowing.showing(shape, corner, cell))
        row, column = (0, *cell)[-2:]
        assert lead == cell[:-2] and window.rows * window.columns <= 1024
        assert window.top <= row < window.top + window.rows <= (1, *shape)[-2]
        assert window.left <= column < window.left + window.columns <= shape[-1]


@pytest.mark.parametrize("preset", library.names())
def test_every_step_and_weight_can_be_shown(preset):
    setup, scene = Setup(Design(preset)), None
    for name in scene_of(setup=setup).entries:
        scene = scene_of(last=scene, setup=setup, step=name)
        assert name in scene.on_canvas and scene.board.cell.step == name
        assert f'data-name="{name}"' in screen.figure_html(scene, name)


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        ("mine = attn.sum()  # []", ()),
        ("mine = attn.sum(axis=(0, 1))  # [j]", (4,)),
        ("mine = X3  # [i, j, c]", (4, 1, 7)),
        ("mine = Q[:, :, None] * K[:, None]  # [h, i, j, c]", (1, 3, 2, 7)),
    ],
)
def test_a_new_step_of_any_rank_is_a_heatmap(line, cell):
    line = line.replace("X3", "Q[0][:, None] * K[0]")
    source = model_of(Design()).source.replace("    attn_out =", f"    {line}\n    attn_out =")
    scene = scene_of(setup=Setup(Design(source=source)), step="mine", cell=cell)
    assert scene.board.cell == Cell("encoder.0.mine", cell)
    assert f'data-cell="{",".join(map(str, cell))}"' in screen.figure_html(scene, scene.current)


def test_a_named_cell_must_exist_but_a_leftover_one_is_dropped():
    assert scene_of(step="attn", cell=(0, 9, 9)).state.selection is None
    with pytest.raises(StepError, match="2 × 5 × 5"):
        scene_of(["cell"], step="attn", cell=(0, 9, 9))


def test_the_head_and_the_window_follow_the_selection():
    scene = scene_of(setup=Setup(text=LONG), step="attn", cell=(1, 60, 33))
    assert scene.figures["encoder.0.Q"].grid.lead == (1,)
    assert 'data-cell="1,60,33"' in screen.figure_html(scene, "encoder.0.attn")


def test_a_click_asks_for_no_heatmap_again():
    first = scene_of(step="attn", cell=(0, 0, 0))
    second = compose_here(replace(first.state, cell=(0, 1, 1)), (), first)
    assert all(second.figures[name] is figure for name, figure in first.figures.items())


@pytest.mark.parametrize("step", ["0.Q", "0.attn", "logits", "next_probs"])
@pytest.mark.parametrize("change", [{"text": "猫 は"}, {"sampling": Sampling(0.3, 2)}])
def test_what_is_kept_from_the_last_scene_is_still_true(step, change):
    setup = Setup(Design("japanese-gpt"))
    last, setup = scene_of(setup=setup, step=step), replace(setup, **change)
    kept, fresh = scene_of(last=last, setup=setup, step=step), scene_of(setup=setup, step=step)
    assert all(
        screen.figure_html(kept, name) == screen.figure_html(fresh, name) for name in fresh.figures
    )


@pytest.mark.parametrize(("step", "cell"), [("attn", (0, 0, 3)), ("attn_out", (0, 0, 0))])
def test_a_hidden_cell_is_nowhere_on_the_screen(step, cell):
    def everything(**fields):
        scene = scene_of(step=step, cell=cell, **fields)
        plates = [screen.figure_html(scene, name) for name in scene.on_canvas]
        return "".join([*plates, *screen.board_slots(scene).values(), screen.attention_map(scene)])

    assert "0.912" in everything()
    assert "0.912" not in everything(hidden=(Cell("encoder.0.attn", (0, 0, 3)),))


def test_playing_beside_a_question_derives_an_example_that_is_not_asked_for():
    row = tuple(Cell("encoder.0.attn", (0, 0, j)) for j in range(5))
    scene = scene_of(last=scene_of(step="attn"), step="attn", hidden=row, stepping=True)
    assert scene.board.cell == Cell("encoder.0.attn", (0, 2, 3))


@pytest.mark.parametrize("length", [5, 20, 64])
def test_a_thumbnail_shows_nothing_of_a_hidden_row(length):
    def pictures(last_word, **fields):
        setup = Setup(Design("japanese-gpt"), " ".join(["私"] * (length - 1) + [last_word]))
        scene = scene_of(setup=setup, step="0.attn", **fields)
        view = View(setup, scene.outline, "en", hidden=scene.state.hidden)
        heads = overview.draw(overview.Survey(overview.survey(run_of(setup))[:1]), view)
        markup = heads + screen.figure_html(scene, scene.current) + screen.attention_map(scene)
        return re.findall(r'class="thumbnail" src="([^"]+)"', markup)

    # Under the mask, the last word changes only the last row.
    row = [Cell("decoder.0.attn", (h, length - 1, j)) for h in range(2) for j in range(length)]
    assert pictures("猫") != pictures("は")
    assert pictures("猫", hidden=tuple(row)) == pictures("は", hidden=tuple(row))


def test_a_neuron_lists_the_tokens_that_fire_it_most():
    neuron = design.neuron(Setup(), Cell("encoder.0.ffn_h", (0, 13)), "en", True)
    sentences = model_of(Design()).preset.sentences
    values = [v for text in sentences for v in run_of(Setup(text=text))["ffn_h"][:, 13].tolist()]
    assert neuron.part.purpose
    assert [each.value for each in neuron.firings] == sorted(values, reverse=True)[:8]


def test_both_first_views_together_are_small():
    views = first_view("ja") + first_view("en")
    assert views.count('.attn" data-name=') == views.count('id="flow"') == 2 and "<math" in views
    assert len(gzip.compress(views.encode())) < 40_000


def test_a_step_is_described_by_its_name_only_while_the_code_is_unedited():
    source = model_of(Design()).source.replace("x + attention(x, x,", "attention(x, x,")
    shipped, edited = (
        screen.figure_html(
            scene_of(setup=Setup(each), step="residual1", lang="en"), "encoder.0.residual1"
        )
        for each in (Design(), Design(source=source))
    )
    assert "residual sum" in shipped and "residual sum" not in edited


def test_a_neurons_purpose_is_doubted_once_a_weight_is_edited():
    edited = Design(weight_edits=(WeightEdit(Cell("W_1", (0, 13)), 0.0),))
    for each, is_doubted in ((Design(), False), (edited, True)):
        scene = scene_of(setup=Setup(each), step="ffn_h", cell=(0, 13), lang="en")
        assert ("may no longer hold" in screen.board_slots(scene)["neuron"]) == is_doubted
