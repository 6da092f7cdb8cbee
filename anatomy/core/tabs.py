"""Lists the tabs. The rest of each is in `anatomy.tabs.<name>`, which loads when it is opened."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from anatomy.core.types import About

# A "main" tab is in the tab bar. The others share a menu, by what they are for: putting the model
# to use, looking inside a run, or the model apart from any text.
Group = Literal["main", "use", "inside", "model"]


@dataclass(frozen=True)
class Tab:
    name: str  # in the address as `view=<name>`; its title is `view.<name>` in the catalogue
    group: Group
    keys: tuple[str, ...] = ()  # the address keys that it reads
    fits: Callable[[About], bool] = lambda about: True
    has_actions: bool = False  # in `web.panels.tabs.<name>`, beyond setting its keys
    keeps_heatmap: bool = False  # one heatmap and the board stay under it


def has_decoder(about: About) -> bool:
    return about.family != "encoder"


def is_small(about: About) -> bool:
    return about.origin != "checkpoint"


_TRAINING_KEYS = (
    "task", "by", "start", "steps", "rate", "train_seed", "d_model", "heads", "d_ff", "blocks",
)  # fmt: skip
_INQUIRY_KEYS = ("token", "word", "minus", "against")
TABS = {
    tab.name: tab
    for tab in (
        Tab("flow", "main", keeps_heatmap=True),
        Tab("generate", "main", ("draw_seed",), has_decoder, has_actions=True),
        Tab("chat", "use", ("chat",), has_actions=True),
        Tab("tokens", "inside", ("cut", "merges", "corpus", "learnt"), has_actions=True),
        Tab("train", "use", _TRAINING_KEYS, is_small, has_actions=True),
        Tab("masks", "main", fits=lambda about: "masked_words" in about.variants),
        Tab("experts", "main", fits=lambda about: "experts" in about.variants),
        Tab("overview", "inside", ("sort", *_INQUIRY_KEYS)),
        Tab("effects", "inside", _INQUIRY_KEYS, has_actions=True),
        Tab("depth", "inside", ("stack", "token", "dims")),
        Tab("heads", "inside", ("layer", "token", "dims")),
        Tab("cache", "inside", ("layer", "token", "dims"), has_decoder),
        Tab("rope", "inside", ("layer", "token", "of_key", "shift")),
        Tab("positions", "inside", ("stack", "dims")),
        Tab("embeddings", "model", ("stack", "a", "b", "c", "dims")),
        Tab("parameters", "model", ("sizes",)),
        Tab("design", "model"),
        Tab("changes", "model"),
    )
}
KEYS = tuple(dict.fromkeys(key for tab in TABS.values() for key in tab.keys))
# These name a word or a part of one model, so choosing another model removes them.
MODEL_KEYS = ("stack", "layer", "dims", "a", "b", "c", "of_key", "chat", "merges", *_INQUIRY_KEYS)


def fitting(about: About) -> list[Tab]:
    return [tab for tab in TABS.values() if tab.fits(about)]


def has_canvas(view: str) -> bool:
    """Whether heatmaps are on the screen with this tab; "" is the heatmaps' own."""
    return not view or TABS[view].keeps_heatmap
