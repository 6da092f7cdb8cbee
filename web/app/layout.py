"""The page's skeleton of slots, and the markup of a button and a message."""

from collections.abc import Mapping

from anatomy.core.catalogue import Language, say
from anatomy.core.course_settings import course_settings
from anatomy.render.markup import Markup, join, tag

# A browser's translator would turn the model's tokens into words that it does not have.
_UNTRANSLATED = ("world", "derivation", "attention")
LABELLED = (
    "map", "playback", "editor", "tabs", "canvas", "view", "split", "board", "attention", "lesson",
)  # fmt: skip
TAB_ABOVE = "tab-above"  # the class of the panes while a tab has one heatmap under it


def skeleton(slots: Mapping[str, Markup], lang: Language) -> Markup:
    """The whole page around its slots. It is drawn once; afterwards only the slots change."""

    def slot(name: str, id_: str, *children: Markup, **attributes: object) -> Markup:
        label = say(lang, f"region.{id_}") if id_ in LABELLED else None
        attributes["translate"] = "no" if id_ in _UNTRANSLATED else None
        return tag(name, slots.get(id_), children, id=id_, aria_label=label, **attributes)

    return join(
        tag(
            "header",
            slot("div", "skip"),
            tag("h1", title(lang), id="title"),
            slot("div", "presets"),
            slot("div", "sentences"),
            slot("div", "menu"),
        ),
        tag(
            "main",
            slot("div", "banner"),
            tag(
                "div",
                slot("nav", "map"),
                slot("div", "targets"),
                slot("div", "playback", role="group"),
                id="route",
            ),
            tag(
                "div",
                slot("div", "working"),
                slot("div", "message", role="alert"),
                id="notices",
            ),
            slot("section", "editor"),
            tag(
                "div",
                tag(
                    "div",
                    slot("nav", "tabs", class_="tabs"),
                    slot("div", "tools"),
                    slot("div", "timeline"),
                    id="toolbar",
                ),
                slot(
                    "section", "canvas", tag("div", slot("div", "world"), id="extent"), tabindex=0
                ),
                slot("section", "view", tabindex=0),
                id="stage",
            ),
            slot("div", "split", role="separator", aria_valuenow=60, tabindex=0),
            slot(
                "section",
                "board",
                slot("div", "board-bar"),
                slot("div", "intervene"),
                slot("div", "derivation", aria_live="polite", aria_atomic=True),
                slot("div", "gradient-tools"),
                slot("div", "board-tools"),
                slot("div", "neuron"),
                tabindex=0,
            ),
            tag(
                "div",
                slot("section", "attention"),
                tag(
                    "div",
                    slot("section", "lesson", tabindex=0),
                    slot("p", "licences"),
                    id="reading",
                ),
                id="side",
            ),
            class_=TAB_ABOVE,
        ),
        tag(
            "dialog",
            tag("div", slot("h2", "dialog-title"), slot("form", "dialog-close", method="dialog")),
            slot("div", "dialog-message", role="alert"),
            slot("div", "dialog-body"),
            id="dialog",
            aria_labelledby="dialog-title",
        ),
    )


def title(lang: Language) -> Markup:
    own = course_settings().title.text(lang)
    return join(own) if own else join("Transformer ", tag("i", "Anatomy"))


def message(text: str, kind: str, lang: Language) -> Markup:
    close = tag(
        "button", "×", class_="quiet", data_action="dismiss", aria_label=say(lang, "page.close")
    )
    return tag("div", tag("div", text), close, class_="notice bad" if kind == "error" else "notice")


def button(lang: Language, action: str, key: str, **attributes: object) -> Markup:
    attributes = {"id": f"do-{action}", "class_": "quiet", "type": "button", **attributes}
    return tag("button", say(lang, key), data_action=action, **attributes)
