"""Says which Japanese word each word of the grammar's English translates."""

from anatomy.training.grammars.japanese import ADJECTIVES, NOUNS, PRONOUNS

GLOSSES = ADJECTIVES | NOUNS | PRONOUNS | {"私": "I", "読む": "read", "好き": "like", "です": "is"}


def alignment(ja: str, en: str) -> list[int | None]:
    """For each English word, the place of the word it translates. Articles have none."""
    glosses = {place: GLOSSES.get(word) for place, word in enumerate(ja.split())}
    places = []
    for word in en.split():
        found = next((p for p in glosses if glosses[p] in (word, word.removesuffix("s"))), None)
        if found is not None:
            del glosses[found]
        places.append(found)
    return places
