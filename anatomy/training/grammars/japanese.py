"""A small grammar over the classroom words: every sentence, with its English."""

import random
from dataclasses import dataclass
from itertools import permutations, product

from anatomy.training.grammars import weighted

ADJECTIVES = {"大きい": "big", "美しい": "beautiful", "人気": "popular"}
NOUNS = {"猫": "cat", "花": "flower", "本": "book", "小説": "novel"}
PRONOUNS = {"これ": "this", "それ": "that"}
BOOKS = ("本", "小説")
HELD_OUT = 0.2


@dataclass(frozen=True)
class NounPhrase:
    ja: str
    noun: str
    definite: str
    indefinite: str
    plural: str


def noun_phrases() -> list[NounPhrase]:
    """Up to two adjectives and a noun. 人気 forms a compound, and only with 本 or 小説."""
    phrases = []
    for noun, count in product(NOUNS, range(3)):
        for adjectives in permutations(ADJECTIVES, count):
            if "人気" in adjectives and (adjectives[-1] != "人気" or noun not in BOOKS):
                continue
            ja = " ".join([*adjectives, noun])
            en = " ".join([*(ADJECTIVES[word] for word in adjectives), NOUNS[noun]])
            phrases.append(NounPhrase(ja, noun, f"the {en}", f"a {en}", f"{en}s"))
    return phrases


def patterns() -> list[dict[str, str]]:
    """For each of the four patterns, its sentences and their translations."""
    things = noun_phrases()
    pronouns = [NounPhrase(ja, "", en, en, en) for ja, en in PRONOUNS.items()]
    subjects = [("私", "I", "")] + [(x.ja, x.definite, "s") for x in things if x.noun == "猫"]
    books = [x for x in things if x.noun in BOOKS]
    return [
        {
            f"{p.ja} は {x.ja} です": f"{p.definite} is {x.indefinite}"
            for p, x in product(pronouns, things)
        },
        {
            f"{x.ja} は {ja} です": f"{x.definite} is {en}"
            for x, (ja, en) in product(pronouns + things, ADJECTIVES.items())
        },
        {
            f"{ja} は {x.ja} が 好き{polite}": f"{en} like{s} {x.plural}"
            for (ja, en, s), x, polite in product(subjects, pronouns + things, ("", " です"))
        },
        {
            f"{ja} は {x.ja} を 読む": f"{en} read{s} {x.indefinite}"
            for (ja, en, s), x in product(subjects, pronouns + books)
        },
    ]


def translations() -> dict[str, str]:
    return {ja: en for pattern in patterns() for ja, en in pattern.items()}


def chances() -> dict[str, float]:
    """How often each sentence is said: the patterns equally, and short sentences most."""
    return weighted(
        [{ja: 0.25 ** len(ja.removesuffix(" です").split()) for ja in each} for each in patterns()]
    )


def held_out() -> list[str]:
    """The sentences that `translate` never sees, in either their plain or their polite form."""
    generator = random.Random(0)
    stems = dict.fromkeys(ja.removesuffix(" です") for ja in translations())
    chosen = {stem for stem in stems if generator.random() < HELD_OUT}
    return [ja for ja in translations() if ja.removesuffix(" です") in chosen]
