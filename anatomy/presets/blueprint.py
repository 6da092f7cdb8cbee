"""The API for recipes, which set weights by feature names instead of by row and column."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.errors import PresetError
from anatomy.core.phrase import Phrase, said
from anatomy.core.types import Origin, Stack
from anatomy.presets import checks
from anatomy.presets.preset import Preset
from anatomy.presets.word_tokenizer import MAX_TOKENS, WordTokenizer

Mix = str | Mapping[str, float]  # one feature, or a weight for each of several
Notes = dict[int, tuple[Phrase, Phrase]]  # the label and the purpose of places along one axis

_KEY_GAIN = 10


class Features:
    """Names the dims, in order. A feature that d_model has no room for is left out.

    Each name maps to its Japanese, or to a phrase of its translations. A recipe may use any.
    """

    def __init__(self, names: Mapping[str, str | Phrase], d_model: int) -> None:
        self.d_model = d_model
        self.labels = [
            Phrase(name, **others) if isinstance(others, Phrase) else Phrase(name, others)
            for name, others in names.items()
        ]
        self._dims = {
            name: dim for dim, label in enumerate(self.labels) for name in [*label.values()][::-1]
        }

    def dim(self, name: str) -> int:
        if name not in self._dims:
            raise PresetError("error.preset.feature", name=name, known=", ".join(self._dims))
        return self._dims[name]

    def label(self, dim: int) -> Phrase:
        return self.labels[dim] if dim < len(self.labels) else Phrase()

    def vector(self, mix: Mix) -> np.ndarray:
        vector = np.zeros(max(self.d_model, len(self.labels)))
        for name, weight in ({mix: 1.0} if isinstance(mix, str) else mix).items():
            vector[self.dim(name)] += weight
        return vector[: self.d_model]

    def names(self, vector: np.ndarray) -> Phrase:
        """The features in a vector, without their weights: noun+size."""
        labels = [self.labels[dim] for dim in np.flatnonzero(vector)]
        return Phrase.of(lambda lang: "+".join(label.text(lang) for label in labels))

    def formula(self, vector: np.ndarray) -> Phrase:
        """The features in a vector, with their weights: 0.6 × noun + 0.6 × size."""
        terms = [(f"{vector[d]:.3g} × ", self.labels[d]) for d in np.flatnonzero(vector)]

        def text_in(lang: Language) -> str:
            parts = (("" if by == "1 × " else by) + label.text(lang) for by, label in terms)
            return " + ".join(parts).replace("+ -", "− ")

        return Phrase.of(text_in)


class Block:
    """One block's weights. They start at zero, and a recipe may also set them directly."""

    def __init__(self, features: Features, heads: int, d_ff: int) -> None:
        d = features.d_model
        self.features, self.heads = features, heads
        self.W_Q, self.W_K, self.W_V, self.W_O = np.zeros((4, d, d))
        self.gamma_1, self.beta_1 = np.ones(d), np.zeros(d)
        self.W_1, self.b_1 = np.zeros((d, d_ff)), np.zeros(d_ff)
        self.W_2, self.b_2 = np.zeros((d_ff, d)), np.zeros(d)
        self.gamma_2, self.beta_2 = np.ones(d), np.zeros(d)
        self.notes: dict[str, Notes] = {"query": {}, "value": {}, "neuron": {}}

    def bond(
        self,
        asks: Mix,
        offers: Mix,
        head: int = 0,
        label: Phrase | None = None,
        purpose: Phrase | None = None,
    ) -> None:
        """One column of W_Q and W_K: tokens that have `asks` attend to those with `offers`."""
        query, key = self.features.vector(asks), self.features.vector(offers)
        if query.any() and key.any():
            column = self._free_column("query", head)
            self.W_Q[:, column], self.W_K[:, column] = query, key
            names, formula = self.features.names, self.features.formula
            if label is None:
                label = said("purpose.arrow", first=names(query), second=names(key))
            if purpose is None:
                purpose = said("purpose.bond", asks=formula(query), offers=formula(key))
            self.notes["query"][column] = label, purpose

    def look(self, clock: str, period: float, offset: int, score: float, head: int = 0) -> None:
        """Two bonds that add `score` to the token `offset` places on, and less to those around it.

        The query is the asker's hand turned by the offset, and the key is the other token's hand.
        """
        turn, sin, cos = 2 * math.pi * offset / period, f"{clock} sin", f"{clock} cos"
        # Scores are divided by √d_k. The key carries a factor too, to keep Q and K alike in size.
        gain = score * math.sqrt(self.features.d_model / self.heads) / _KEY_GAIN
        along, across = round(gain * math.cos(turn), 3), round(gain * math.sin(turn), 3)
        for hand, turned in ((sin, {sin: along, cos: across}), (cos, {cos: along, sin: -across})):
            label = self.features.label(self.features.dim(hand))
            purpose = said(
                "purpose.look", score=f"{score:g}", offset=f"{offset:+}", period=f"{period:g}"
            )
            self.bond(turned, {hand: _KEY_GAIN}, head, label, purpose)

    def copy(self, source: Mix, target: Mix, head: int = 0) -> None:
        """A column of W_V and a row of W_O: add the attended token's `source` to one's `target`."""
        read, written = self.features.vector(source), self.features.vector(target)
        if read.any() and written.any():
            column = self._free_column("value", head)
            self.W_V[:, column], self.W_O[column] = read, written
            formula = self.features.formula
            self.notes["value"][column] = (
                self.features.names(read),
                said("purpose.copy", source=formula(read), target=formula(written)),
            )

    def copy_everything(self) -> None:
        """W_V and W_O become the identity: each head carries its own share of the dims."""
        self.W_V[:] = self.W_O[:] = np.eye(self.features.d_model)
        for dim, label in enumerate(self.features.labels[: self.features.d_model]):
            self.notes["value"][dim] = (label, said("purpose.copy", source=label, target=label))

    def neuron(self, reads: Mix, bias: float, writes: Mix) -> None:
        """Adds a neuron: a column of W_1, a bias and a row of W_2."""
        read, written = self.features.vector(reads), self.features.vector(writes)
        if read.any() and written.any():
            n = len(self.notes["neuron"])
            if n == len(self.b_1):
                raise PresetError("error.preset.neurons", d_ff=n)
            self.W_1[:, n], self.b_1[n], self.W_2[n] = read, bias, written
            inputs, outputs = self.features.formula(read), self.features.formula(written)
            self.notes["neuron"][n] = (
                self.features.names(read),
                said("purpose.neuron", reads=inputs, threshold=f"{0 - bias:.3g}", writes=outputs),
            )

    def _free_column(self, axis: str, head: int) -> int:
        d_k = self.features.d_model // self.heads
        head %= self.heads  # so that a recipe still works with fewer heads
        for column in range(head * d_k, (head + 1) * d_k):
            if column not in self.notes[axis]:
                return column
        raise PresetError("error.preset.columns", head=head, d_k=d_k)


class Blueprint:
    """Builds an encoder or a decoder. `finish` returns it as a preset."""

    def __init__(
        self,
        stack: Stack,
        features: Mapping[str, str | Phrase],
        *,
        d_model: int,
        heads: int,
        d_ff: int,
        blocks: int,
    ) -> None:
        checks.check_heads(heads, checks.check_size("d_model", d_model, checks.MAX_WIDTH))
        checks.check_size("d_ff", d_ff, checks.MAX_WIDTH)
        checks.check_size("blocks", blocks, checks.MAX_BLOCKS)
        checks.check_total(blocks * d_model * (4 * d_model + 2 * d_ff))
        self.stack, self.heads = stack, heads
        self.features = Features(features, d_model)
        self.blocks = [Block(self.features, heads, d_ff) for _ in range(blocks)]
        self.embeddings: dict[str, np.ndarray] = {}
        self.predictions: dict[str, np.ndarray] = {}
        self.W_P: np.ndarray | None = None
        self._dim_purposes: dict[int, Phrase] = {}

    def word(self, word: str, has: Mix, predicted_by: Mix | None = None) -> None:
        """Adds a word: its row of W_E and, in a decoder, its column of W_U."""
        checks.check_words("words", [word])
        if word in self.embeddings:
            raise PresetError("error.preset.twice", key="words", name=word)
        self.embeddings[word] = self.features.vector(has)
        self.predictions[word] = self.features.vector(predicted_by or has)

    def clock(self, name: str, period: float) -> None:
        """Gives positions dims of their own, "<name> sin" and "<name> cos": a turning hand.

        A table W_P then takes the place of the sinusoids that are added to every dim.
        """
        if self.W_P is None:
            self.W_P = np.zeros((MAX_TOKENS, self.features.d_model))
        angle = 2 * np.pi * np.arange(MAX_TOKENS) / period
        for part, values in (("sin", np.sin(angle)), ("cos", np.cos(angle))):
            self.W_P += np.outer(values.round(12), self.features.vector(f"{name} {part}"))
            purpose = said("purpose.clock", part=part, degrees=f"{360 / period:.3g}")
            self._dim_purposes[self.features.dim(f"{name} {part}")] = purpose

    def finish(
        self,
        name: str,
        title: Phrase | str,
        description: Phrase | str,
        sentences: Sequence[str],
        origin: Origin = "designed",
    ) -> Preset:
        checks.check_words("words", list(self.embeddings))
        weights = {"W_E": np.array(list(self.embeddings.values()), dtype=float)}
        if self.W_P is not None:
            weights["W_P"] = self.W_P
        for number, block in enumerate(self.blocks):
            arrays = {k: v for k, v in vars(block).items() if isinstance(v, np.ndarray)}
            weights |= {f"{number}.{key}": array for key, array in arrays.items()}
        if self.stack == "decoder":
            weights["W_U"] = np.array(list(self.predictions.values())).T
        notes = {f"{self.stack}.{axis}": pairs for axis, pairs in self._notes().items()}
        preset = Preset(
            name=name,
            origin=origin,
            weights={
                f"{self.stack}.{k}": np.array(v, float, order="C") for k, v in weights.items()
            },
            settings={"heads": self.heads, "eps": 1e-5},
            tokenizers={self.stack: WordTokenizer(tuple(self.embeddings))},
            variants=() if self.W_P is None else ("learned_positions",),
            title=Phrase(title) if isinstance(title, str) else title,
            description=Phrase(description) if isinstance(description, str) else description,
            sentences=tuple(sentences),
            labels={axis: tuple(label for label, _ in pairs) for axis, pairs in notes.items()},
            purposes={axis: tuple(text for _, text in pairs) for axis, pairs in notes.items()},
        )
        return checks.checked(preset)

    def _notes(self) -> dict[str, list[tuple[Phrase, Phrase]]]:
        """A label and a purpose for every place of each axis that has any."""
        dims = range(self.features.d_model)
        notes = {"dim": [(self.features.label(dim), self._dim_purpose(dim)) for dim in dims]}
        blank, unused = (Phrase(), Phrase()), (Phrase(), said("purpose.unused"))
        for number, block in enumerate(self.blocks):
            in_use = {
                "query": block.W_Q.any(axis=0) | block.W_K.any(axis=0),
                "value": block.W_V.any(axis=0) | block.W_O.any(axis=1),
                "neuron": block.W_1.any(axis=0) | block.W_2.any(axis=1) | (block.b_1 != 0),
            }
            for axis, places in in_use.items():
                notes[f"{number}.{axis}"] = [
                    block.notes[axis].get(place, blank) if used else unused
                    for place, used in enumerate(places)
                ]
        return {axis: pairs for axis, pairs in notes.items() if set(pairs) != {blank}}

    def _dim_purpose(self, dim: int) -> Phrase:
        if dim >= len(self.features.labels):
            return Phrase()
        words: dict[float, list[str]] = {}
        for word, vector in self.embeddings.items():
            if vector[dim]:
                words.setdefault(vector[dim], []).append(word)
        listed = "; ".join(f"{' '.join(group)} = {value:.3g}" for value, group in words.items())
        purpose = said("purpose.dim", words=listed) if words else said("purpose.empty_dim")
        return self._dim_purposes.get(dim, purpose)
