"""The Python API's `Model`: loads a preset, edits its code, runs a text and generates."""

from collections.abc import Sequence
from dataclasses import replace
from os.path import isdir, isfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from anatomy.core import hub_ids
from anatomy.core.errors import SettingError, TextError
from anatomy.core.names import resolve
from anatomy.core.types import Cell, Sampling, Stack, WeightEdit
from anatomy.model import Weights
from anatomy.presets import library
from anatomy.presets.preset import Preset
from anatomy.runtime import sampling
from anatomy.runtime.chat import Conversation, ending_turns, prompt_of
from anatomy.runtime.execution import Executable, Ids
from anatomy.runtime.run import Run, checked_index
from anatomy.runtime.sampling import Generation

if TYPE_CHECKING:
    from anatomy.runtime.experiments.effects import Effects
    from anatomy.runtime.experiments.patch import Patch

_DEFAULT = Sampling()


def load(name: str | Path) -> "Model":
    """A built-in preset, a preset file or recipe, a checkpoint's folder or its Hub id."""
    has_owner = "/" in str(name) and Path(name).suffix not in (".json", ".py")
    is_hub_id = has_owner or hub_ids.is_address(str(name)) or hub_ids.is_well_known(str(name))
    if name not in library.names() and not isfile(name) and (is_hub_id or isdir(name)):
        from anatomy.checkpoints import load_checkpoint

        return Model(load_checkpoint(name))
    return Model(library.load_preset(name))


class Model(Executable):
    def __repr__(self) -> str:
        return f"<Model {self.preset.name}{', edited' * self.is_edited}>"

    def edited(self, source: str) -> "Model":
        """The same weights under other code. It runs with your own rights: read it first."""
        model = Model(self.preset, _text(source), self.edited_cells)
        return model.with_interventions(self.interventions)

    def with_weights(self, edits: Sequence[WeightEdit]) -> "Model":
        changed: dict[str, np.ndarray] = {}
        cells = set(self.edited_cells)
        for edit in edits:
            name = resolve(edit.cell.step, self.preset.weights)
            if name not in changed:
                changed[name] = self.preset.weights[name].copy(order="K")
            if not abs(edit.value) <= float(np.finfo(changed[name].dtype).max):
                raise SettingError("error.weight_value", name=name, value=edit.value)
            cell = Cell(name, checked_index(name, changed[name].shape, edit.cell.index))
            changed[name][cell.index] = edit.value
            cells.add(cell)
        preset = replace(self.preset, weights={**self.preset.weights, **changed})
        return Model(preset, self.source, frozenset(cells)).with_interventions(self.interventions)

    def encode(self, text: str, target: str = "") -> dict[Stack, list[int]]:
        """The ids that each stack reads."""
        text, target = _text(text), _text(target)
        tokenizers = self.preset.tokenizers
        if self.preset.family != "encoder-decoder":
            if target.strip():
                raise TextError("error.no_target", name=self.preset.name)
            return {stack: tokenizer.encode(text) for stack, tokenizer in tokenizers.items()}
        return {
            "encoder": tokenizers["encoder"].encode(text),
            "decoder": tokenizers["decoder"].encode(target),
        }

    def run(
        self,
        text: str,
        target: str = "",
        *,
        generated: Sequence[int] = (),
        sampling: Sampling = _DEFAULT,
        patch: "Patch | None" = None,
    ) -> Run:
        """`patch` changes cells where they are computed: `{"attn_out[1]": 0}`."""
        ids = self.encode(text, target)
        if generated:
            self._need_decoder()
            ids["decoder"] = [*ids["decoder"], *generated]
        model = self._patched(ids, sampling, patch)
        return model.run_ids(ids, sampling, continues=bool(generated))

    def _patched(self, ids: Ids, settings: Sampling, patch: "Patch | None") -> "Model":
        """A patch names its cells as they are in the run without it."""
        if patch is None:
            return self
        from anatomy.runtime.experiments.patch import of_patch

        return self.with_interventions(of_patch(self.run_ids(ids, settings), patch))

    def effects(
        self,
        text: str,
        word: str = "",
        *,
        minus: str = "",
        against: str | Run | None = None,
        target: str = "",
        token: int | None = None,
        patch: "Patch | None" = None,
    ) -> "Effects":
        """How ln p(word), or its logit `minus` another's, changes when each part is zeroed or
        taken from the run on a second text."""
        from anatomy.runtime.experiments.effects import Effects
        from anatomy.runtime.experiments.prediction import Prediction

        run = self.run(text, target, patch=patch)
        if not isinstance(against, Run | None):
            against = self.unpatched.run(against, target)
        return Effects(run, Prediction.of(run, _text(word), _text(minus), token), against)

    def arguments(
        self, text: str, target: str = ""
    ) -> tuple[dict[str, np.ndarray], dict[str, Weights]]:
        """What the source's `forward` takes, for running a copy of that file by itself."""
        ids = self.encode(text, target)
        return {s: np.array(ids[s]) for s in ids}, {s: self.group(s) for s in ids}

    def run_ids(self, ids: Ids, sampling: Sampling = _DEFAULT, continues: bool = False) -> Run:
        self._check(ids, sampling)
        return Run(self, ids, self._record(ids, sampling, continues))

    def resampled(self, run: Run, sampling: Sampling) -> Run:
        """A run under other sampling settings. Shipped code needs only `next_token` again."""
        if run.recorded.logits is None:
            return self.run_ids(run.ids, sampling)
        self._check(run.ids, sampling)
        return Run(
            self, run.ids, self._resample(run.ids, run.recorded, run.recorded.logits, sampling)
        )

    def next_probs(
        self, ids: Ids, sampling: Sampling = _DEFAULT, continues: bool = False
    ) -> np.ndarray:
        """What `run_ids(...)["next_probs"]` holds, without recording anything."""
        self._need_decoder()
        self._check(ids, sampling)
        return self._chances(ids, sampling, continues)

    def generate(
        self,
        text: str,
        max_tokens: int | None = 16,
        temperature: float = 0,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int = 0,
        patch: "Patch | None" = None,
    ) -> Generation:
        """Continues `text`, or translates it if the model has an encoder too."""
        self._need_decoder()
        settings = Sampling(temperature, top_k, top_p)
        return self._generate(self.preset, text, max_tokens, settings, seed, patch)

    def chat_prompt(self, turns: Conversation) -> str:
        """The one text that the checkpoint's template makes of the turns, for `run`."""
        return prompt_of(self.preset, turns)

    def chat(
        self,
        turns: Conversation,
        max_tokens: int | None = None,
        temperature: float = 0,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int = 0,
        patch: "Patch | None" = None,
    ) -> Generation:
        """The assistant's reply to a message, or to a list of turns, up to the end of its turn."""
        text, settings = self.chat_prompt(turns), Sampling(temperature, top_k, top_p)
        return self._generate(ending_turns(self.preset), text, max_tokens, settings, seed, patch)

    def _generate(
        self,
        preset: Preset,
        text: str,
        max_tokens: int | None,
        settings: Sampling,
        seed: int,
        patch: "Patch | None",
    ) -> Generation:
        sampling.check(settings)
        prompt = self.encode(text)
        model = self._patched(prompt, settings, patch)

        def chances(new: Sequence[int]) -> np.ndarray:
            ids: Ids = {**prompt, "decoder": [*prompt["decoder"], *new]}
            return model.next_probs(ids, settings, continues=bool(new))

        return sampling.generate(preset, prompt["decoder"], chances, max_tokens, seed)

    def _need_decoder(self) -> None:
        if self.preset.family == "encoder":
            raise SettingError("error.no_decoder", name=self.preset.name)

    def _check(self, ids: Ids, settings: Sampling) -> None:
        sampling.check(settings)
        for stack, tokenizer in self.preset.tokenizers.items():
            count, limit = len(ids[stack]), self.preset.max_tokens
            if not 1 <= count <= limit:
                raise TextError("error.token_count", count=count, limit=limit)
            size = len(tokenizer.vocabulary)
            if wrong := [token for token in ids[stack] if not 0 <= token < size]:
                raise TextError("error.token_id", id=wrong[0], last=size - 1)


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise TextError("error.not_text", kind=type(given).__name__)
    return given
