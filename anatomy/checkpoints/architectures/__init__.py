"""For each `model_type`, the function that reads its config."""

from collections.abc import Callable

from anatomy.checkpoints import files
from anatomy.checkpoints.architectures import bert, gpt2, llama, t5
from anatomy.checkpoints.config import Config
from anatomy.checkpoints.plan import LoadPlan
from anatomy.core.errors import CheckpointError

_ARCHITECTURES: dict[str, Callable[[Config], LoadPlan]] = {
    "gpt2": gpt2.plan,
    "bert": bert.plan,
    "t5": t5.plan,
    "llama": llama.plan,
    "qwen2": llama.plan,
    "qwen3": llama.plan,
}


def read_plan(config_file: bytes) -> LoadPlan:
    config = Config(files.json_object(config_file, files.CONFIG))
    kind = str(config.get("model_type", "?"))
    if kind not in _ARCHITECTURES:
        raise CheckpointError(
            "checkpoint.architecture", kind=kind[:80], known=", ".join(_ARCHITECTURES)
        )
    # auto_map names the checkpoint's own Python, which may compute anything.
    config.expect(quantization_config=None, auto_map=None, pruned_heads={})
    config.expect(add_cross_attention=False)
    return _ARCHITECTURES[kind](config)
