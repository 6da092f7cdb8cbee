"""The larger presets do what their descriptions say."""

import numpy as np
import pytest

import anatomy
from anatomy.core.types import Cell, WeightEdit
from anatomy.training.grammars import english
from anatomy.training.grammars import japanese as grammar
from tests.presets.alignment import alignment
from tests.training.scores import chances_by_first_word, logits_of

TRANSLATIONS = grammar.translations()


def looks_at(run, step, head, word):
    """The word that gets nearly all of this word's attention, if there is one."""
    row = run[step][head, run.tokens.index(word)]
    return run.tokens[row.argmax()] if row.max() > 0.9 else None


@pytest.mark.parametrize(
    ("sentence", "pairs"),
    [
        ("大きい 猫 は 美しい 花", {"大きい": "猫", "美しい": "花"}),
        ("美しい 花 は 大きい 猫", {"大きい": "猫", "美しい": "花"}),
        ("大きい 美しい 猫 は 人気 小説 を 読む", {"大きい": "猫", "美しい": "猫", "人気": "小説"}),
        ("大きい 猫 は 美しい です", {"大きい": "猫", "美しい": "猫"}),
    ],
)
def test_each_adjective_finds_its_own_noun_in_the_deep_preset(sentence, pairs):
    run = anatomy.load("japanese-deep").run(sentence)
    assert {word: looks_at(run, "encoder.0.attn", 0, word) for word in pairs} == pairs


def test_only_the_second_block_can_tell_who_likes_whom():
    model = anatomy.load("japanese-deep")
    one, other = model.run("猫 は 花 が 好き"), model.run("猫 が 花 は 好き")
    from_the_predicate_to_the_nouns = np.s_[:, 4, [0, 2]]
    np.testing.assert_array_equal(
        one["encoder.0.scores"][from_the_predicate_to_the_nouns],
        other["encoder.0.scores"][from_the_predicate_to_the_nouns],
    )
    assert [looks_at(one, "encoder.1.attn", head, "好き") for head in (0, 1)] == ["花", "猫"]
    assert [looks_at(other, "encoder.1.attn", head, "好き") for head in (0, 1)] == ["猫", "花"]


def test_the_second_block_depends_on_the_marks_that_the_first_writes():
    edits = [WeightEdit(Cell("encoder.0.W_O", (12 + k, 20 + k)), 0) for k in range(4)]
    run = anatomy.load("japanese-deep").with_weights(edits).run("猫 は 花 が 好き")
    assert run["encoder.1.attn"][:, 4].max() < 0.5


def test_induction_continues_at_least_99_percent_of_random_patterns():
    model, generator = anatomy.load("induction"), np.random.default_rng(0)
    right = []
    for _ in range(300):
        period = generator.integers(2, 13)
        ids = np.resize(generator.permutation(12)[:period], generator.integers(period + 2, 66))
        logits = logits_of(model, ids[:-1])
        right.append((logits.argmax(axis=1)[period:] == ids[period + 1 :]).all())
    assert np.mean(right) >= 0.99


@pytest.mark.parametrize(
    ("preset", "sentences", "first_words"),
    [
        *((name, TRANSLATIONS, 10) for name in ("japanese-gpt", "japanese-llama", "japanese-moe")),
        *((name, english.chances(), 13) for name in ("english-gpt", "tiny-llama", "tiny-moe")),
    ],
)
def test_at_least_95_percent_of_a_gpts_samples_are_grammatical_after_any_first_word(
    preset, sentences, first_words
):
    """Exactly, with no sampling: the chances of all the grammar's sentences are added up."""
    chance = chances_by_first_word(anatomy.load(preset), sentences)
    assert len(chance) == first_words
    assert 0.95 <= min(chance.values()) <= max(chance.values()) <= 1


def test_japanese_gpts_samples_are_varied_and_grammatical():
    model = anatomy.load("japanese-gpt")
    samples = [f"私 は {model.generate('私 は', temperature=1, seed=s).text}" for s in range(100)]
    assert sum(sample in TRANSLATIONS for sample in samples) >= 95
    assert len(set(samples)) > 20


def test_translate_is_exact_on_at_least_98_percent_of_held_out_sentences():
    model, held_out = anatomy.load("translate"), grammar.held_out()
    assert len(held_out) > 100
    right = [model.generate(ja, temperature=0).text == TRANSLATIONS[ja] for ja in held_out]
    assert np.mean(right) >= 0.98


def test_cross_attention_shows_the_verb_moving_ahead_of_its_object():
    model = anatomy.load("translate")
    assert model.generate("私は本を読む", temperature=0).text == "I read a book"
    run = model.run("私は本を読む", target="I read a book")
    assert list(run.target_tokens) == ["<start>", "I", "read", "a", "book"]
    attn = run["decoder.0.cross.attn"][0]
    # A row looks at the source of the word that it is about to predict: 私, 読む and then 本.
    assert min(attn[0, 0], attn[1, 4], attn[3, 2]) > 0.9


def test_cross_attention_finds_each_translated_word_in_held_out_sentences():
    model, found = anatomy.load("translate"), []
    for ja in grammar.held_out():
        peaks = model.run(ja, TRANSLATIONS[ja])["decoder.0.cross.attn"][0].argmax(axis=1)
        places = alignment(ja, TRANSLATIONS[ja])
        found += [peaks[row] == place for row, place in enumerate(places) if place is not None]
    assert np.mean(found) >= 0.98
