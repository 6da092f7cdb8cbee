from functools import partial

import huggingface_hub
import numpy as np
import pytest

import anatomy
from anatomy.errors import CheckpointError
from tests.checkpoints import local_hub, tiny


@pytest.fixture
def hub(tmp_path, monkeypatch):
    models = {f"tiny/{name}": tiny.FOLDER / name for name in tiny.NAMES}
    models["tiny/llama"] = tiny.copy("gpt2", tmp_path, model_type="llama")
    with local_hub.serving(models) as hub:
        here = {"endpoint": hub.url, "cache_dir": tmp_path / "cache", "token": False}
        download = partial(huggingface_hub.hf_hub_download, **here)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        monkeypatch.setattr("time.sleep", lambda _: None)  # the library waits between attempts
        yield hub


@pytest.mark.parametrize("name", ["gpt2", "gpt2-untied-bfloat16-sharded"])
def test_a_model_is_downloaded_once_by_its_id(hub, name):
    run = anatomy.load(f"tiny/{name}").run(tiny.TEXT)
    np.testing.assert_allclose(run.output, tiny.expected(name)["hidden"], atol=2e-5)
    hub.requests.clear()
    anatomy.load(f"tiny/{name}")
    assert hub.downloads() == []


def test_an_unsupported_model_is_refused_before_its_weights_are_fetched(hub):
    with pytest.raises(CheckpointError, match="llama"):
        anatomy.load("tiny/llama")
    assert hub.downloads() == ["config.json"]


@pytest.mark.parametrize(
    ("name", "faults", "cause"),
    [
        ("tiny/nothing", {}, "no public model named tiny/nothing"),
        ("tiny/gpt2", {"config.json": 403}, "refused access"),
        ("tiny/gpt2", {"model.safetensors": 429}, "too many requests"),
        ("tiny/gpt2", {"model.safetensors": 500}, "HTTP 500"),
        ("tiny/gpt2", {"model.safetensors": 404}, "safetensors files only"),
        ("tiny/gpt2", {"model.safetensors": "cut"}, "could not be downloaded"),
    ],
)
def test_a_failure_of_the_hub_names_its_cause(hub, name, faults, cause):
    hub.faults.update(faults)
    with pytest.raises(CheckpointError, match=cause):
        anatomy.load(name)


def test_a_missing_folder_is_not_looked_for_on_the_hub(hub):
    with pytest.raises(anatomy.AnatomyError, match="tiny/gpt2"):
        anatomy.load("./tiny/gpt2")
    assert hub.requests == []
