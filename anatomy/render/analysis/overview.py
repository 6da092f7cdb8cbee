"""Draws every head's attention as a thumbnail, one row for each attention layer."""

from collections.abc import Sequence

from anatomy.analysis.results import Layer
from anatomy.catalogue import Language, say
from anatomy.render.analysis.parts import caption, notice, table
from anatomy.render.heatmap import thumbnail
from anatomy.render.markup import Markup, join, tag
from anatomy.views import Scale


def html(layers: Sequence[Layer], lang: Language) -> Markup:
    heads = max(len(layer.levels) for layer in layers)
    head = [
        tag("td"),
        (tag("th", say(lang, "heads.head", head=n), scope="col") for n in range(heads)),
    ]
    clipped = ", ".join(layer.step for layer in layers if not layer.is_shares)
    pooled = any(layer.levels.shape[1:] != (layer.rows, layer.columns) for layer in layers)
    style = "decoding-overview" + (" decoding-many" if heads > 4 or len(layers) > 3 else "")
    return join(
        notice(say(lang, "overview.clipped", steps=clipped), "bad") if clipped else None,
        table(head, (_row(layer, lang) for layer in layers), style),
        caption([say(lang, "overview.about"), " ", say(lang, "overview.pooled") if pooled else ""]),
    )


def _row(layer: Layer, lang: Language) -> Markup:
    size = tag("small", f"{layer.rows} × {layer.columns}")
    pictures = (
        tag(
            "button",
            thumbnail(
                levels / 255, Scale("share"), f"{layer.step}, {say(lang, 'heads.head', head=n)}"
            ),
            data_action="decoding.show",
            name=layer.step,
            value=n,
        )
        for n, levels in enumerate(layer.levels)
    )
    title = tag("th", tag("code", layer.step), size, scope="row")
    return tag("tr", title, (tag("td", picture) for picture in pictures))
