"""The markup of the controls: the header, the player and the bar above the heatmaps."""

from collections.abc import Iterable, Sequence
from typing import get_args

from anatomy.core import glossary, tabs
from anatomy.core.catalogue import LANGUAGES, Language, catalogue, say
from anatomy.core.types import About
from anatomy.presets.library import listing
from anatomy.render.markup import Markup, join, tag
from web.app import address
from web.app.layout import button
from web.app.scene import Scene

REAL_MODELS = "/"  # the preset selector's last entry; no preset can have this name
_HEAD_BUTTONS = 4  # more heads than this get a list
_SECONDS = {"slow": 3.0, "normal": 1.5, "fast": 0.5}


def regions(scene: Scene) -> dict[str, Markup]:
    lang, about = scene.state.lang, scene.outline.about
    return {
        "presets": _presets(scene),
        "sentences": sentences(about, lang),
        "menu": _menu(scene),
        "targets": _target(about, lang),
        "playback": _playback(scene),
        "tabs": _tabs(scene),
        "tools": _tools(scene),
        "working": _working(lang),
        "licences": tag("a", say(lang, "page.licences"), href="licences.txt", target="_blank"),
        "dialog-close": tag("button", "×", class_="quiet", aria_label=say(lang, "page.close")),
    }


def _presets(scene: Scene) -> Markup:
    lang, about, design = scene.state.lang, scene.outline.about, scene.state.setup.design
    chosen = design.preset if design.preset_file is None else ""
    # By the language of their words, the reader's first.
    groups: dict[str, dict[str, str]] = {
        words: {}
        for words in (lang, *LANGUAGES, "")
        if f"page.presets.{words or 'other'}" in catalogue(lang)
    }
    for each in listing():
        groups.get(each.words, groups[""])[each.name] = each.title.text(lang) or each.name
    if not any(chosen in titles for titles in groups.values()):
        title = about.title.text(lang) or about.name
        groups[""][chosen] = title if chosen else say(lang, "page.from_file", title=title)
    groups[""][REAL_MODELS] = say(lang, "page.real_models")
    options = [
        tag(
            "optgroup",
            [tag("option", titles[name], value=name, selected=name == chosen) for name in titles],
            label=say(lang, f"page.presets.{words or 'other'}"),
        )
        for words, titles in groups.items()
        if titles
    ]
    return join(
        tag(
            "select",
            options,
            id="preset",
            data_action="preset",
            aria_label=say(lang, "page.preset"),
        ),
        tag(
            "button",
            say(lang, f"origin.{about.origin}"),
            id="origin",
            class_="badge",
            title=say(lang, f"origin.{about.origin}.long"),
            data_action="view",
            value="design",
        ),
    )


def sentences(about: About, lang: Language, text: str | None = None) -> Markup:
    """The sentence form. Only the first view passes `text`: later redraws must keep the typing."""
    run = tag("button", say(lang, "page.run"), id="run", class_="primary")
    samples = tag(
        "select",
        tag("option", say(lang, "page.samples"), value="", hidden=True),
        [tag("option", each, value=each, translate="no") for each in about.sentences],
        id="sample",
        data_action="sample",
        aria_label=say(lang, "page.samples"),
    )
    limit = tag("span", say(lang, "page.limit", limit=about.max_tokens), class_="muted")
    return tag(
        "form",
        tag("div", _box("text", about, lang, text), run, class_="joined"),
        samples if about.sentences else None,
        _words(about, lang) if about.vocabulary else limit,
        data_action="run",
    )


def _target(about: About, lang: Language) -> Markup:
    if about.family != "encoder-decoder":
        return Markup()
    fill = button(lang, "translate", "page.translate", class_=None)
    return tag("form", _box("target", about, lang), fill, class_="joined", data_action="run")


def _box(id_: str, about: About, lang: Language, text: str | None = None) -> Markup:
    """A text box. The sentence's wraps, so that all of it shows, and keeps line breaks."""
    has_lines = id_ == "text"
    kind = {"rows": 1} if has_lines else {"type": "text", "value": text}
    is_free = has_lines and about.origin == "checkpoint"
    hint = "checkpoint.text_hint" if is_free else f"page.{id_}.hint"
    return tag(
        "textarea" if has_lines else "input",
        text if has_lines else None,
        id=id_,
        **kind,
        aria_label=say(lang, f"page.{id_}"),
        placeholder=say(lang, hint, limit=about.max_tokens),
        autocomplete="off",
        autocapitalize="off",
        spellcheck="false",
        enterkeyhint="go",
        data_keep=True,
    )


def _words(about: About, lang: Language) -> Markup:
    chips = [_chip(word, lang) for word in about.vocabulary]
    erasers = button(lang, "erase", "page.erase"), button(lang, "clear", "page.clear")
    hint = say(lang, "page.words.hint", limit=about.max_tokens)
    if any(map(glossary.romaji, about.vocabulary)):
        hint += say(lang, "page.words.readings")
    return _dropdown("words", say(lang, "page.words"), hint, chips, erasers)


def _chip(word: str, lang: Language) -> Markup:
    gloss = glossary.gloss(word, lang)
    notes = tag("small", " ", tag("i", glossary.romaji(word)), " · ", gloss, class_="muted")
    control = {"type": "button", "class_": "chip", "data_action": "word", "value": word}
    return tag("button", word, notes if gloss else None, translate="no", **control)


def _dropdown(id_: str, label: str, hint: str, *rows: Sequence[Markup]) -> Markup:
    body = tag("p", hint, class_="muted"), [tag("div", row, class_="row") for row in rows]
    return tag("details", tag("summary", label), tag("div", body), id=id_, class_="menu")


def _choices(id_: str, label: str, choices: Iterable[Markup | None]) -> Markup:
    """A menu that closes when something in it is chosen."""
    summary = tag("summary", label, id=f"{id_}-title")
    return tag("details", summary, tag("div", choices), id=id_, class_="menu choices")


def _menu(scene: Scene) -> Markup:
    lang = scene.state.lang
    lecture = button(lang, "lecture", "page.lecture", aria_pressed=bool(scene.state.lecture))
    more = [
        button(lang, "editing.compare", "page.compare"),
        button(lang, "editing.share", "page.share"),
        None if scene.state.lecture else lecture,
    ]
    return join(
        button(lang, "course.open", "page.lessons"),
        button(lang, "editing.toggle", "page.edit"),
        lecture if scene.state.lecture else None,  # the way out stays in sight
        _choices("more", say(lang, "page.more"), more),
        _languages(lang),
    )


def _languages(lang: Language) -> Markup:
    """A button for the other language, or a list if there are more."""
    others = [each for each in LANGUAGES if each != lang]
    control = {"id": "do-language", "class_": "quiet", "data_action": "language"}
    if len(others) == 1:
        (other,) = others
        return tag("button", say(other, "page.language"), value=other, lang=other, **control)
    options = (
        tag("option", say(each, "page.language"), value=each, lang=each, selected=each == lang)
        for each in LANGUAGES
    )
    return tag("select", options, aria_label=say(lang, "page.languages"), **control)


def _playback(scene: Scene) -> Markup:
    lang = scene.state.lang
    has_loss = not scene.state.view and scene.outline.about.family != "encoder"
    backward = button(lang, "backward", "play.backward", class_=None, aria_pressed=False)
    speeds = [
        tag("option", say(lang, f"play.{name}"), value=seconds, selected=name == "normal")
        for name, seconds in _SECONDS.items()
    ]
    return join(
        button(lang, "reset", "play.reset"),
        button(lang, "forward", "play.forward", class_=None, aria_pressed=False),
        backward if has_loss else None,
        button(lang, "next", "play.next"),
        tag("select", speeds, id="speed", aria_label=say(lang, "play.speed")),
    )


def _tabs(scene: Scene) -> Markup:
    """The tab bar: Flow, the matrices and the other main tabs. The rest are in a menu."""
    lang, view = scene.state.lang, scene.state.view

    def tab(name: str, class_: str | None = None) -> Markup:
        attributes = {"id": f"tab-{name}", "value": name, "aria_pressed": name == view}
        return button(lang, "view", f"view.{name or 'heatmaps'}", class_=class_, **attributes)

    fitting = tabs.fitting(scene.outline.about)
    groups = {g: [each.name for each in fitting if each.group == g] for g in get_args(tabs.Group)}
    first, *rest = groups.pop("main")
    columns = (
        tag(
            "div",
            tag("p", say(lang, f"view.group.{group}"), class_="muted"),
            (tab(name, "quiet") for name in names),
        )
        for group, names in groups.items()
        if names
    )
    title = say(lang, "view.more" if view in ("", first, *rest) else f"view.{view}")
    return join(map(tab, (first, "", *rest)), _choices("more-views", title, columns))


def _tools(scene: Scene) -> Markup:
    state, lang = scene.state, scene.state.lang
    if address.is_first_screen(state, scene.shorten):
        classroom = "#preset=" + say(lang, "flow.classroom.preset")
        return tag("a", say(lang, "flow.classroom"), id="classroom", href=classroom)
    if state.view:
        return _heads(scene)
    row = button(lang, "row", "page.row_only", aria_pressed=state.lecture == "row")
    waves = button(lang, "view", "positions.open", id="do-waves", class_="link", value="positions")
    zooms = [
        tag(
            "button",
            sign,
            id=f"do-zoom-{name}",
            class_="quiet",
            data_action="zoom",
            value=factor,
            aria_label=say(lang, f"page.zoom_{name}"),
        )
        for sign, name, factor in (("−", "out", 0.8), ("+", "in", 1.25))
    ]
    formats = [
        tag("button", kind.upper(), id=f"export-{kind}", data_action="export", value=kind)
        for kind in ("svg", "png", "csv")
    ]
    others = [
        button(lang, "embed.picture", "embed.picture", class_=None),
        button(lang, "embed.code", "embed.copy", class_=None, id="export-embed"),
    ]
    return join(
        waves if scene.stage.kind == "embed" else None,
        _heads(scene),
        row if state.lecture else None,
        tag("div", zooms, button(lang, "fit", "page.fit"), button(lang, "actual", "page.actual")),
        _dropdown(
            "export", say(lang, "page.export"), say(lang, "page.export.hint"), formats, others
        ),
    )


def _heads(scene: Scene) -> Markup:
    """The selector of the head, or of the expert while the matrices on show are experts'."""
    kind, count, now = "head", scene.heads, scene.state.head
    if scene.experts > 1:
        kind, count, now = "expert", scene.experts, scene.state.expert
    label = say(scene.state.lang, f"page.{kind}")
    if count == 1:
        return Markup()
    if count > _HEAD_BUTTONS:
        options = [tag("option", n, selected=n == now) for n in range(count)]
        select = tag("select", options, id=kind, data_action=kind)
        return tag("label", label, select, class_="heads")
    buttons = [
        tag("button", n, id=f"{kind}-{n}", data_action=kind, value=n, aria_pressed=n == now)
        for n in range(count)
    ]
    return tag(
        "div",
        label,
        tag("div", buttons, class_="joined"),
        class_="heads",
        role="group",
        aria_label=label,
    )


def _working(lang: Language) -> Markup:
    """Shown only once the page has been busy for a while."""
    return join(say(lang, "page.working"), button(lang, "stop", "page.stop", class_=None))
