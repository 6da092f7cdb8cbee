"""The Japanese classroom words: their glosses, from the catalogue, and other ways to type it."""

from anatomy.core.catalogue import Language, catalogue

# Each word's kana and romaji. The first romaji is the one that is shown.
_WORDS = {
    "これ": ("これ", "kore"),
    "それ": ("それ", "sore"),
    "私": ("わたし", "watashi watasi"),
    "猫": ("ねこ", "neko"),
    "犬": ("いぬ", "inu"),
    "花": ("はな", "hana"),
    "本": ("ほん", "hon honn"),
    "小説": ("しょうせつ", "shousetsu shōsetsu shosetsu shoosetsu syousetu syôsetu"),
    "大きい": ("おおきい", "ookii ōkii ôkii okii oukii"),
    "美しい": ("うつくしい", "utsukushii utsukushī utukusii"),
    "人気": ("にんき", "ninki ninnki"),
    "読む": ("よむ", "yomu"),
    "好き": ("すき", "suki"),
    "は": ("は", "wa ha"),
    "が": ("が", "ga"),
    "を": ("を", "o wo"),
    "です": ("です", "desu"),
}
_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}


def gloss(word: str, lang: Language) -> str:
    """Empty where the reader needs none, or the word is not one of these."""
    return catalogue(lang).get(f"gloss.{word}", "")


def glossed(label: str, lang: Language) -> str:
    """`猫 cat`, `before は (topic)`."""
    return " ".join(
        f"{word} {meaning}" if (meaning := gloss(word, lang)) else word for word in label.split(" ")
    )


def romaji(word: str) -> str:
    return _WORDS[word][1].split()[0] if word in _WORDS else ""


def readings(word: str) -> list[str]:
    """A word in hiragana, katakana and romaji. A lone katakana would match in unknown words."""
    if word not in _WORDS:
        return []
    kana, latin = _WORDS[word]
    return [kana, *[kana.translate(_KATAKANA)] * (len(kana) > 1), *latin.split()]
