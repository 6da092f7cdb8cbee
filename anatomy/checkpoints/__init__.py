"""Reads real GPT-2, BERT, T5 and Llama checkpoints into presets, which the rest can run."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from anatomy.presets.preset import Preset


def load_checkpoint(name: str | Path) -> "Preset":
    """Reads a folder, or a model on the Hugging Face Hub by its id."""
    # The page imports this package for its checks on names and configs, and needs no loader.
    from anatomy.checkpoints.loader import load

    return load(name)
