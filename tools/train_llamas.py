"""Trains the tiny Llamas with anatomy's own trainer: python -m tools.train_llamas [NAME...]"""

import sys
from dataclasses import dataclass, replace

import numpy as np

from anatomy.core.paths import PRESETS
from anatomy.core.phrase import Phrase
from anatomy.presets import checks
from anatomy.presets.architectures import ARCHITECTURES
from anatomy.presets.library import listing, load_preset, to_json
from anatomy.presets.preset import Preset
from anatomy.runtime.model import Model
from anatomy.training.corpus import Corpus, Text
from anatomy.training.grammars import english, japanese
from anatomy.training.plan import Plan
from anatomy.training.trainer import Trainer

# The steps and the highest rate of each round. A mixture's routers are centred between rounds.
ROUNDS = ((30, 0.01), (30, 0.01), (60, 0.01), (120, 0.01), (400, 0.01), (1500, 0.005))
BATCH = 64
D_MODEL, HEADS, KV_HEADS, BLOCKS = 16, 4, 2, 2
ROPE_BASE = 100  # a head's two arrows then turn by 1 and 0.1 radians a token


@dataclass(frozen=True)
class Kind:
    d_ff: int
    description: Phrase
    experts: int = 0
    active: int = 0


DENSE = Kind(
    32,
    Phrase(
        "A decoder built like Llama and trained to predict the next word, on a small grammar over "
        "the classroom words. It has RMSNorm, rotary positions (RoPE), a gated FFN (SwiGLU), and "
        "4 heads that share 2 sets of keys and values. Nobody gave its dims meanings.",
        "Llama と同じ構造のデコーダで、授業用の単語でできた小さな文法の文で、"
        "次の単語の予測を学習しています。RMSNorm、回転による位置（RoPE）、"
        "ゲート付きの FFN（SwiGLU）を使い、4 つのヘッドが 2 組のキーとバリューを共有します。"
        "各次元の意味は誰も決めていません。",
    ),
)
MIXTURE = Kind(
    16,  # so that a token goes through as many neurons as in the dense model
    Phrase(
        "The tiny Llama with a mixture of experts: each block has 4 small FFNs, and a router "
        "sends each token to 2 of them. The router learned its choices along with the next word. "
        "Nobody told the experts what to specialise in.",
        "小さな Llama の FFN を混合エキスパート（MoE）にしたモデルです。"
        "各ブロックに小さな FFN が 4 つあり、ルーターがトークンごとに 2 つを選びます。"
        "選び方は、次の単語の予測と一緒に学習しました。"
        "各エキスパートの担当は誰も決めていません。",
    ),
    experts=4,
    active=2,
)
# Each preset's kind, its grammar, and the GPT whose words and sample sentences it shares.
LLAMAS = {
    "tiny-llama": (DENSE, english, "english-gpt"),
    "tiny-moe": (MIXTURE, english, "english-gpt"),
    "japanese-llama": (DENSE, japanese, "japanese-gpt"),
    "japanese-moe": (MIXTURE, japanese, "japanese-gpt"),
}


def untrained(kind: Kind, gpt: Preset) -> Preset:
    settings = {"heads": HEADS, "kv_heads": KV_HEADS, "rope_base": ROPE_BASE, "eps": 1e-5}
    preset = replace(
        gpt,
        architecture=ARCHITECTURES["llama"].module,
        variants=("experts",) if kind.experts else (),
        settings=settings | ({"active": kind.active} if kind.experts else {}),
        weights={f"decoder.{BLOCKS - 1}.gamma_1": np.zeros(D_MODEL)},
    )
    sizes = {"neuron": kind.d_ff, "expert": kind.experts, "shared": D_MODEL // HEADS * KV_HEADS}
    weights = {
        name: np.zeros([sizes[size] if isinstance(size, str) else size for size in shape])
        for name, shape in checks.expected_shapes(preset).items()
    }
    return replace(preset, weights=weights)


def centred(model: Model, texts: list[str]) -> Model:
    """Gives every expert a score of 0 for the average token, so that none is always left out."""
    weights, runs = dict(model.preset.weights), [model.run(text) for text in texts]
    for block in range(BLOCKS):
        mean = np.concatenate([run[f"{block}.ln2_out"] for run in runs]).mean(axis=0)
        name = f"decoder.{block}.W_router"
        weights[name] = weights[name] - np.outer(mean, mean @ weights[name]) / (mean @ mean)
    return Model(replace(model.preset, weights=weights))


def trained(name: str) -> Preset:
    kind, grammar, gpt = LLAMAS[name]
    like, chances = untrained(kind, load_preset(gpt)), grammar.chances()
    corpus = Corpus("decoder", {Text(tuple(text.split())): p for text, p in chances.items()})
    model = Model(like)
    for number, (steps, rate) in enumerate(ROUNDS):
        if number and kind.experts:
            model = centred(model, list(chances)[::20])
        plan = Plan(steps, rate, BATCH, seed=number, start="present" if number else "random")
        trainer = Trainer(model, corpus, plan)
        while trainer.step < steps:
            trainer.advance()
        model = trainer.model()
    print(f"{name}: loss {trainer.measure()[0]:.4f}", flush=True)
    return replace(
        model.preset,
        name=name,
        title=next(each.title for each in listing() if each.name == name),
        description=kind.description,
        sentences=like.sentences,
    )


if __name__ == "__main__":
    for chosen in sys.argv[1:] or LLAMAS:
        (PRESETS / f"{chosen}.json").write_text(to_json(trained(chosen)), "utf-8")
