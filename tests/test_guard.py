"""Edited code that goes wrong is reported on the teacher's own line."""

import pytest

import anatomy
from anatomy import guard
from anatomy.trace.source import step_lines

MODEL = anatomy.load("japanese-mini")
SUM = "X = E + P  # [i, d]"
LINE = next(number for number, name in step_lines(MODEL.source).items() if name == "X")


def run_with(statement):
    return MODEL.edited(MODEL.source.replace(SUM, f"{statement}\n    {SUM}")).run("私は猫が好き")


def failure(statement):
    with pytest.raises(anatomy.CodeError) as caught:
        run_with(statement)
    assert "anatomy/" not in str(caught.value) and caught.value.message("ja")
    return caught.value


def test_a_shape_error_names_the_line_and_the_shapes():
    error = failure("E @ w.W_E[:3]")
    assert error.fields["line"] == str(LINE)
    assert "E @ w.W_E[:3]" in str(error) and "E (5, 16), w.W_E (16, 16)" in str(error)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("import sys; sys.exit()", "SystemExit"),
        ("embed(ids, w)", "RecursionError"),
        ("a = E  # [i, d]\n    b = E  # [i, d]\n    embed(ids, w)", "RecursionError"),
        ("np.ones((10**7, 10**7))", "not enough memory"),
        ("w.W_X", "encoder has no W_X; it has W_E"),
        ("E = (", "SyntaxError"),
        ("break", "SyntaxError"),
        ("E = E\u3000+ 1", "U+3000"),
        ("for n in range(3000): step = E  # [i, d]", "2,000 steps"),
    ],
)
def test_a_failure_names_its_cause(statement, cause):
    assert cause in str(failure(statement))


@pytest.mark.parametrize(
    "statement",
    [
        "while True: pass",
        "while True: print('x' * 1000)",
        "import itertools; [n for n in itertools.repeat(0) if n]",
        "import itertools; any(map(lambda n: n, itertools.repeat(0)))",
        "while 1:\n        try:\n            while 1: pass\n        except BaseException: pass",
    ],
)
def test_an_endless_loop_stops_itself(statement, monkeypatch):
    monkeypatch.setattr(guard, "SECONDS", 0.05)
    assert "never ends" in str(failure(statement))


def test_output_appears_once_and_is_capped():
    assert run_with("print(E.shape, E[0, 2])").printed == "(5, 16) 3.0\n"
    assert len(run_with("print('x' * 10**7)").printed) < guard.MAX_PRINTED + 10


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "must define the function encoder"),
        ("def encoder(ids, w): pass", "Is a return missing?"),
        ("def encoder(): pass", "TypeError"),
        ("#" * 200_000, "too long"),
        ("x = " + "1 + " * 20_000 + "1", "could not be run"),
    ],
    ids=["empty", "no return", "no arguments", "long", "deep"],
)
def test_a_source_that_is_no_model_is_refused(source, cause):
    with pytest.raises(anatomy.CodeError, match=cause):
        MODEL.edited(source).run("猫")


def test_a_source_saved_on_windows_has_the_same_steps_and_lines():
    saved = "\ufeff" + MODEL.source.replace("\n", "\r\n")
    assert step_lines(saved) == step_lines(MODEL.source)
    assert str(MODEL.edited(saved).run("猫").explain("X", 0, 0)) == str(
        MODEL.run("猫").explain("X", 0, 0)
    )


def test_writing_to_a_weight_changes_that_run_only():
    before = MODEL.run("猫").output
    assert not run_with("w.blocks[0].W_V[:] = 0")["V"].any()
    assert (MODEL.run("猫").output == before).all()
