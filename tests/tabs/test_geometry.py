"""The waves of the positions, and vectors in a plane."""

import re
from dataclasses import replace

import numpy as np
import pytest

import anatomy
from anatomy.core.types import Cell
from anatomy.tabs import depth, embeddings, positions
from anatomy.tabs.shared.plane import Arrow, Point, figure, project
from tests.checkpoints import tiny
from tests.tabs.models import ENGLISH, edit

MODEL = anatomy.load("japanese-mini")
TEXT = "私は猫が好き"
POSITIONS = "P = positions(len(ids), w) "


def waves_of(model):
    return positions.waves(model.run(TEXT), "encoder")


def checkpoint(name):
    model = anatomy.load(tiny.FOLDER / name)
    return model.run_ids(dict.fromkeys(model.preset.tokenizers, (5, 9, 7)))


@pytest.mark.parametrize("base", [10000, 50])
def test_the_waves_are_the_sines_and_cosines_of_the_code_that_ran(base):
    found = waves_of(edit(MODEL, "10000", str(base)))
    angles = found.places[:, None] / base ** (np.arange(8) / 8)
    assert found.source == "formula" and found.places[-1] == 23 and 0 < found.places[1] < 1
    np.testing.assert_allclose(found.lines[:, ::2], np.sin(angles), atol=1e-12)
    np.testing.assert_allclose(found.lines[:, 1::2], np.cos(angles), atol=1e-12)


@pytest.mark.parametrize(("name", "stack"), [("gpt2", "decoder"), ("bert", "encoder")])
def test_a_learned_table_is_drawn_from_its_own_rows(name, stack):
    run = checkpoint(name)
    found = positions.waves(run, stack, first_dim=2)
    assert (found.step, found.source) == (f"{stack}.P", "table") and len(found.lines) > 3
    np.testing.assert_array_equal(found.lines, run["W_P"][: len(found.lines), 2:18])
    np.testing.assert_array_equal(found.values, run["P"][:, 2:18])


@pytest.mark.parametrize(
    ("code", "source", "samples"),
    [
        ("np.cumsum(positions(len(ids), w), 0)", "values", 5),
        ("w.W_E[: len(ids)][::-1]", "values", 5),
        ("np.fft.fft(positions(len(ids), w)).real", "values", 5),
        ("np.arange(len(ids))[:, None] % 2 + np.zeros(16)", "formula", 24),
    ],
)
def test_a_line_goes_only_where_the_formula_can_be_followed(code, source, samples):
    model = edit(MODEL, POSITIONS, f"P = {code} ")
    found = waves_of(model)
    assert (found.source, len(found.places)) == (source, samples)
    np.testing.assert_allclose(found.lines[:5], model.run(TEXT)["P"])


def test_a_model_without_vectors_for_its_places_says_so():
    found = positions.waves(checkpoint("t5"), "encoder")
    assert "No step of this model" in positions.draw(found, ENGLISH)


def test_each_cell_is_a_dot_unless_a_question_asks_about_its_column():
    found = waves_of(MODEL)
    assert positions.draw(found, ENGLISH).count("data-link-cell") == 5 * 16
    asking = positions.draw(found, replace(ENGLISH, hidden=(Cell("encoder.P", (1, 2)),)))
    assert asking.count("<polyline") == 15 and not re.search(r'cell="\d,2"', asking)


@pytest.mark.parametrize("seed", range(5))
def test_a_plane_keeps_the_share_of_variance_that_it_states(seed):
    vectors = np.random.default_rng(seed).normal(size=(9, 7)) + 3
    variances = np.linalg.eigvalsh(np.cov(vectors.T))
    assert project(vectors).kept == pytest.approx(variances[-2:].sum() / variances.sum())
    for plane in (project(vectors), project(vectors, anchored=True)):
        assert plane.kept == pytest.approx(np.var(plane.places, 0).sum() / variances.sum() * 9 / 8)


def test_an_analogy_is_a_parallelogram_of_true_lengths():
    run = MODEL.run(TEXT)
    found = embeddings.explore(run, "encoder", ["花", "美しい", "大きい"])
    a, b, c, result = np.array(found.plane.places[:4])
    rows = run["W_E"][[word.vector.lead[0] for word in found.words]]
    np.testing.assert_allclose(result, a - b + c, atol=1e-9)
    assert np.hypot(*(a - b)) == pytest.approx(np.linalg.norm(rows[0] - rows[1]))
    assert np.hypot(*(c - b)) == pytest.approx(np.linalg.norm(rows[2] - rows[1]))
    assert "the plane through the three words" in embeddings.draw(found, ENGLISH)


@pytest.mark.parametrize("words", [["花"], ["花", "花", "花"], ["花", "猫", "猫"], ["花", "猫"]])
def test_words_that_span_no_plane_are_drawn_by_principal_components(words):
    markup = embeddings.draw(embeddings.explore(MODEL.run(TEXT), "encoder", words), ENGLISH)
    assert "principal components" in markup and "nan" not in markup.lower()


@pytest.mark.parametrize("vectors", [np.ones((4, 3)), np.ones((1, 3)), np.diag([1, np.inf])])
def test_there_is_no_plane_for_one_point_or_an_infinite_one(vectors):
    assert project(vectors) is None


def test_only_a_plane_that_loses_nothing_claims_all_of_the_variance():
    def drawn(height):
        plane = project(np.array([[0, 0, 0], [9, 0, 0], [0, 9, 0], [9, 9, height]]))
        return figure(plane, [Point("<b>", "main")] * 4, [Arrow(0, 1, "solid")], "", "en")

    assert "keeps 100%" in drawn(0) and "far apart" not in drawn(0) and "<b>" not in drawn(0)
    assert "keeps 99%" in drawn(0.1) and "far apart" in drawn(0.1)


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5"])
def test_a_path_has_a_point_for_each_station_and_stretches_no_step(name):
    run = checkpoint(name)
    found = depth.follow(run, next(iter(run.ids)), 1)
    vectors = np.array([run[station.vector.step][1] for station in found.stations])
    places = np.array(found.plane.places)
    assert len(places) == len(vectors) + 2
    drawn, true = (np.linalg.norm(np.diff(x, axis=0), axis=1) for x in (places[:-2], vectors))
    assert (drawn <= true * (1 + 1e-5)).all() and drawn.sum() > true.sum() / 10
    assert "The path of" in depth.draw(found, ENGLISH)


def test_vectors_too_long_to_square_have_no_plane():
    assert project(np.eye(3) * 1e200) is None
