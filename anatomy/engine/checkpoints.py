"""Requests about real checkpoints."""

from anatomy.engine.cache import model_of
from anatomy.views import Design


def load(design: Design) -> int:
    """Reads the files that the page has sent, and gives the most tokens that a text may have."""
    return model_of(design).preset.max_tokens
