"""The architectures that a preset file may name, with the weights and settings that each reads."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from anatomy.models import TRANSFORMER

ATTENTION = ("W_Q", "W_K", "W_V", "W_O")


@dataclass(frozen=True)
class Needs:
    stack: tuple[str, ...] = ()  # weights of the stack itself
    block: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Architecture:
    module: str
    families: tuple[str, ...]
    own: Needs
    variants: Mapping[str, Needs]  # what each adds

    def needs(self, variants: Iterable[str]) -> Needs:
        every = [self.own, *(self.variants.get(variant, Needs()) for variant in variants)]
        return Needs(
            tuple(name for each in every for name in each.stack),
            tuple(name for each in every for name in each.block),
            tuple(name for each in every for name in each.settings),
        )


ARCHITECTURES = {
    "transformer": Architecture(
        TRANSFORMER,
        ("encoder", "decoder", "encoder-decoder"),
        Needs(
            ("W_E",),
            (*ATTENTION, "gamma_1", "beta_1", "W_1", "b_1", "W_2", "b_2", "gamma_2", "beta_2"),
        ),
        {"learned_positions": Needs(("W_P",)), "pre_ln": Needs(("gamma_final", "beta_final"))},
    ),
    "llama": Architecture(
        "anatomy.models.llama",
        ("decoder",),
        Needs(
            ("W_E", "gamma_final"),
            ("gamma_1", *ATTENTION, "gamma_2", "W_gate", "W_1", "W_2"),
            ("kv_heads", "rope_base"),
        ),
        {"experts": Needs(block=("W_router",), settings=("active",))},
    ),
}
NAMES = {each.module: name for name, each in ARCHITECTURES.items()}
