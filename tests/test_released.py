"""What users stored with the first release still opens, and gives the numbers that it gave then."""

import json
from pathlib import Path

import numpy as np
import pytest

import anatomy
from anatomy.core.paths import ROOT
from anatomy.engine.cache import run_of
from anatomy.work import format, store

FOLDER = Path(__file__).parent / "fixtures" / "released"
NUMBERS = json.loads((FOLDER / "numbers.json").read_bytes())


def opened(path, scratch):
    data = path.read_bytes()
    if path.name.endswith(".recipe.txt"):
        path = scratch / "recipe.py"
        path.write_bytes(data)
    if path.name.endswith((".py", ".preset.json")):
        return anatomy.load(path).run("犬 白い")
    if path.suffix == ".link":
        return run_of(format.from_link(data.decode()).setup)
    if path.name.endswith(".saved.json"):
        return run_of(store._read(data.decode()).work.setup)
    return run_of(format.from_file(data).setup)


@pytest.mark.parametrize("name", NUMBERS)
def test_a_stored_sample_gives_its_numbers_and_derives(name, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)  # the samples name their checkpoints' folders from here
    run, expected = opened(FOLDER / name, tmp_path), NUMBERS[name]
    slack = 1e-5 if run.output.dtype == np.float32 else 1e-8
    assert len(run.steps) == expected["steps"]
    np.testing.assert_allclose(run.output[-1], expected["last vector"], atol=slack)
    if "next_probs" in expected:
        np.testing.assert_allclose(run.next_probs[:16], expected["next_probs"], atol=slack)
    for step in run.steps:
        assert run.explain(step, *[-1] * len(run.shape(step))).explained, step
