import numpy as np
import pytest

import anatomy
from anatomy.analysis import depth, embeddings, forecast, overview
from anatomy.views import Sampling
from tests.checkpoints import tiny


@pytest.fixture(params=[name for name in tiny.NAMES if "bert" not in name])
def run(request):
    return anatomy.load(tiny.FOLDER / request.param).run(tiny.TEXT, generated=[4, 5, 6])


def is_whole(run):
    return "whole" in vars(run.recorded.steps["decoder.logits"].stored)


def test_the_next_token_and_its_derivations_need_only_the_last_logits(run):
    again = run.model.resampled(run, Sampling(0.5, 3, 0.9))
    forecast.forecast(again, 3, 0, "en")
    overview.survey(run)
    depth.follow(run, "decoder", 0)
    embeddings.explore(run, "decoder", ())
    assert again.explain("last", 7).explained
    assert run.explain("logits", -1, 7).explained
    assert not is_whole(run)


def test_an_earlier_row_is_computed_when_it_is_read(run):
    derivation = run.explain("logits", 1, 7)
    assert derivation.explained
    assert is_whole(run)
    plain = run.model.edited(f"{run.model.source}\n# untouched").run_ids(run.ids)["logits"]
    np.testing.assert_allclose(run["logits"], plain, atol=1e-5)
    assert derivation.value == pytest.approx(plain[1, 7], abs=1e-5)
    np.testing.assert_array_equal(run["logits"][-1], run["last"])
