"""The actions and hooks of the heatmaps and the board."""

from web.app.hooks import Hooks
from web.canvas import figures, paint, reveal, selection

HOOKS = Hooks(
    actions={
        "derive": selection.on_derive,
        "follow": selection.on_follow,
        "stage": selection.on_stage,
        "head": selection.on_head,
        "expert": selection.on_head,
        "slice": selection.on_slice,
        "unfold": selection.on_unfold,
        "digits": selection.on_digits,
        "measure": selection.on_measure,
        "search": selection.on_search,
        "open": selection.on_open,
        "zeros": selection.on_zeros,
        "skip": selection.on_skip,
        "zoom": lambda button: reveal.zoom(float(button.value)),
        "fit": figures.on_fit,
        "actual": figures.on_actual,
    },
    paint=paint.show,
)
