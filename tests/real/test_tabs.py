"""The views of a whole run on real checkpoints. Downloads them."""

import json

import pytest

import anatomy
from anatomy.core import serialise
from anatomy.core.errors import TextError
from anatomy.runtime.cells import word_id
from anatomy.runtime.parameters import FAMOUS, count_sizes, count_weights
from anatomy.tabs import depth, embeddings, heads, overview

GPT2, BERT = "openai-community/gpt2", "sentence-transformers/all-MiniLM-L6-v2"
TEXT = "The committee met on Tuesday, and after a long debate it agreed to fund the library. " * 7


@pytest.mark.parametrize("name", [GPT2, BERT, "google-t5/t5-small"])
def test_every_premise_holds_in_float32_and_replies_stay_small(name):
    run = anatomy.load(name).run(TEXT)
    layers = overview.survey(run)
    replies = [layers]
    for stack, ids in run.ids.items():
        for token in (0, len(ids) - 1):  # GPT-2's first token has very large activations
            found = depth.follow(run, stack, token)
            assert {station.arrival for station in found.stations} == {"start", "sum", "map"}
            assert all(station.guesses for station in found.stations)
            groups = [each.step.removesuffix(".attn") for each in layers if stack in each.step]
            assert all(heads.split(run, group, token).holds for group in groups)
            replies.append(found)
    assert max(len(json.dumps(serialise.dump(reply))) for reply in replies) < 250_000


def test_king_is_nearer_than_queen_to_king_minus_man_plus_woman():
    run = anatomy.load("distilbert/distilgpt2").run("The")
    nearest = embeddings.explore(run, "decoder", ["king", "man", "woman"]).analogy.nearest
    assert [each.word for each in nearest[:2]] == ["␣king", "␣queen"]


def test_gpt2_has_its_published_number_of_parameters():
    count = count_weights(anatomy.load(GPT2).preset.weights, heads=12)
    assert count.parts == count_sizes(FAMOUS["gpt2"]).parts
    assert count.total + count.other == 124_439_808


def test_a_typed_word_means_the_token_that_people_expect():
    gpt2 = anatomy.load(GPT2).preset.tokenizers["decoder"]
    labels = [gpt2.vocabulary[word_id(gpt2, word)] for word in ("king", ".", "<|endoftext|>")]
    assert labels == ["␣king", ".", "<|endoftext|>"]
    with pytest.raises(TextError, match="not in this model’s vocabulary"):
        word_id(anatomy.load(BERT).preset.tokenizers["encoder"], "cat 🙂")
