"""Follows a text from characters to ids, compares tokenizers on it, and learns a small one."""

from dataclasses import dataclass

from anatomy.checkpoints import labels
from anatomy.core import user_input
from anatomy.core.catalogue import Language, say
from anatomy.core.errors import SettingError, TextError
from anatomy.core.types import Setup
from anatomy.engine.cache import model_of
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.controls import control_row, labelled
from anatomy.tabs.shared.markup import caption, notice
from anatomy.tabs.tokens import comparing, cutting, learning, steps
from anatomy.tabs.tokens.cutting import Cut, Merging
from anatomy.tabs.tokens.learning import Learning

MAX_CHARACTERS = 1000
_METHODS = ("BPE", "WordPiece", "Unigram", "words")


@dataclass(frozen=True)
class TokensOptions:
    text: str
    merges: int
    corpus: str
    learnt: int


@dataclass(frozen=True)
class Tokens:
    cut: Cut | None
    problem: str  # why there is none
    merging: Merging | None
    learning: Learning


def options(view: View) -> TokensOptions:
    text = view.keys.get("cut", view.outline.text[:MAX_CHARACTERS])
    corpus = view.keys.get("corpus", say(view.lang, "tokens.corpus.example"))
    return TokensOptions(checked(text), view.whole("merges"), checked(corpus), view.whole("learnt"))


def checked(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise SettingError("checkpoint.long_text", length=len(text), limit=MAX_CHARACTERS)
    if not user_input.is_unicode(text):
        raise SettingError("checkpoint.broken_text")
    return text


def request(setup: Setup, options: TokensOptions, lang: Language) -> Tokens:
    tokenizer = model_of(setup.design).preset.input_tokenizer
    learnt = learning.learn(options.corpus, options.learnt)
    try:
        cut = cutting.cut(tokenizer, options.text)
    except TextError as error:
        return Tokens(None, error.message(lang), None, learnt)
    return Tokens(cut, "", cutting.merging(tokenizer, cut.ids, options.merges), learnt)


def controls(view: View) -> Markup:
    box = tag(
        "input",
        id="tokens-text",
        value=view.keys.get("cut"),
        placeholder=view.outline.text[:80],
        autocapitalize="off",
        data_keep=True,
    )
    return control_row(
        labelled(say(view.lang, "tokens.text"), box),
        tag("button", say(view.lang, "tokens.cut")),
        name="form",
        data_action="tokens.cut",
    )


def draw(found: Tokens, view: View) -> Markup:
    lang, given = view.lang, options(view)
    is_part = "cut" not in view.keys and given.text != view.outline.text

    def section(key: str, *content: Child) -> Markup:
        return tag("section", tag("h3", say(lang, f"tokens.{key}")), content, class_="tokens-part")

    return join(
        section(
            "path",
            caption(say(lang, "tokens.part", limit=MAX_CHARACTERS)) if is_part else None,
            _path(found, given.text, lang),
        ),
        section("comparing", comparing.html(view.session_or({}), lang)),
        section("learning", learning.html(found.learning, given.corpus, lang)),
    )


def _path(found: Tokens, text: str, lang: Language) -> list[Markup]:
    def row(key: str, about: str, *content: Child) -> Markup:
        title = tag("div", say(lang, f"tokens.row.{key}"), tag("small", about))
        return tag("div", title, tag("div", content), class_="tokens-row")

    spelled = [(labels.label(each.encode()), each.encode().hex(" ").upper()) for each in text]
    sizes = say(lang, "tokens.sizes", characters=len(text), bytes=len(text.encode()))
    characters = steps.chips((steps.chip(*each) for each in spelled), "tokens-characters")
    rows = [row("characters", sizes, characters)]
    if (cut := found.cut) is None:
        return [*rows, row("ids", "", notice(found.problem))]
    if merging := found.merging:
        start = say(lang, "tokens.from_bytes" if merging.from_bytes else "tokens.from_characters")
        whole = say(lang, "tokens.whole", tokens=" ".join(merging.whole))
        stepper = steps.html(merging, "merges", "tokens.rank", lang)
        rows.append(row("merges", start, stepper, caption(whole) if merging.whole else None))
    method = caption(say(lang, f"tokens.method.{cut.method}")) if cut.method in _METHODS else None
    count = say(lang, "tokens.count", count=len(cut.ids), words=f"{cut.words:,}")
    return [*rows, row("ids", count, comparing.tokens(cut, "tokens-ids"), method)]


CONTENT = Content(options, request, draw, controls)
