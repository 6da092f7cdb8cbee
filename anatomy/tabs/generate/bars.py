"""Draws the next token's probabilities as bars, and the random draw as a point on a line."""

from collections.abc import Collection

from anatomy.core.catalogue import Language, say
from anatomy.core.glossary import glossed
from anatomy.core.types import Cell
from anatomy.render import lettering
from anatomy.render.figure import meaning
from anatomy.render.heatmap import link, number
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.render.stages import local
from anatomy.tabs.generate.forecast import Bar, Forecast
from anatomy.tabs.shared.markup import bar, caption, notice, step_link, table

_LINE, _TYPE = 290, 12  # about how long the line is and how large its words are, in pixels


def probabilities(forecast: Forecast, lang: Language, hidden: Collection[Cell] = ()) -> Markup:
    """One row for each likely word: its probability, then its value at each step on the way."""
    final = _title(forecast.final) if forecast.final else say(lang, "generate.probability")
    head = [
        tag("th", say(lang, "generate.word"), scope="col"),
        tag("th", final, scope="col"),
        (tag("th", _title(step), scope="col", class_="number") for step in forecast.steps),
    ]
    rows = [_row(each, forecast, lang, hidden) for each in forecast.bars]
    if forecast.others:
        others = say(lang, "generate.others", count=f"{forecast.others:,}")
        title = tag("th", others, scope="row", class_="muted")
        rows.append(tag("tr", title, tag("td", bar(forecast.others_share)), class_="tabs-rest"))
    return join(
        None if forecast.final else notice(say(lang, "generate.no_step")),
        table(head, rows, "tabs-bars"),
        _key(() if forecast.is_edited else (*forecast.steps, forecast.final), lang),
    )


def _key(steps: tuple[str, ...], lang: Language) -> Markup:
    return caption(
        tag("span", tag("code", local(step)), " ", about, class_="tabs-key")
        for step in steps
        if (about := meaning(step, lang))
    )


def _title(step: str) -> Markup:
    return step_link(step, step.removeprefix("decoder."))


def _row(word: Bar, forecast: Forecast, lang: Language, hidden: Collection[Cell]) -> Markup:
    score = word.score

    def cell(step: str, content: Child, style: str | None) -> Markup:
        place = Cell(step, (score.id,))
        if place in hidden:
            return tag("td", "?", class_=style)
        if step:
            name = f"{step}, {score.word}"
            content = tag("button", content, title=name, **link(place, "derive"))
        return tag("td", content, class_=style)

    choose = tag(
        "button",
        glossed(score.word, lang),
        id=f"tabs-choose-{score.id}",
        class_="chip",
        data_action="generate.choose",
        value=score.id,
        title=say(lang, "generate.choose", word=score.word),
        disabled=forecast.stop is not None,
    )
    drawn = forecast.draw and forecast.draw.id == score.id and not forecast.stop
    return tag(
        "tr",
        tag("th", choose, scope="row"),
        cell(forecast.final, bar(score.value), None),
        (
            cell(step, f"{value:.0f}" if step in forecast.whole else number(value), "number")
            for step, value in zip(forecast.steps, word.values, strict=True)
        ),
        class_="tabs-drawn" if drawn else "tabs-cut" if score.value == 0 else None,
    )


def line(forecast: Forecast, lang: Language) -> Markup:
    """The line from 0 to 1, shared out among the words, with the random number on it."""
    draw = forecast.draw
    if draw is None:
        return notice(forecast.problem, "bad")
    drawn = next(each for each in forecast.stretches if each.start == draw.start)
    stretches = (
        tag(
            "span",
            each.word
            if (each.stop - each.start) * _LINE >= lettering.width(each.word, _TYPE)
            else "",
            style=f"left:{each.start:.3%};width:{each.stop - each.start:.3%}",
            class_="tabs-hit" if each is drawn else None,
        )
        for each in forecast.stretches
    )
    pointer = tag("b", style=f"left:{draw.number:.3%}")
    # Enough digits to see that the number lies inside even a very narrow stretch.
    points = {"start": draw.start, "number": draw.number, "stop": draw.stop}
    digits = next((n for n in range(3, 12) if len({round(x, n) for x in points.values()}) == 3), 12)
    fields = {name: f"{point:.{digits}f}" for name, point in points.items()}
    picture = tag("div", stretches, pointer, class_="tabs-line", translate="no")
    return join(
        tag("div", "0", picture, "1", class_="tabs-ruler", aria_hidden=True),
        tag("p", say(lang, "generate.draw", word=drawn.word, **fields), id="tabs-draw"),
        caption(say(lang, "generate.draw.about")),
    )
