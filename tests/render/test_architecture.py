import re

import pytest

from anatomy.core.types import Design, Setup
from anatomy.engine import core
from anatomy.engine.cache import model_of
from anatomy.presets import examples, library
from anatomy.render import architecture, stages

POST_LN = "embed qkv attention output add norm ffn add norm"


def outline_of(preset="japanese-mini", edit=None):
    source = edit(model_of(Design(preset)).source) if edit else None
    return core.outline(Setup(Design(preset, source=source)))


def example(name):
    return lambda source: examples.apply(examples.find(name), source, None)[0]


def kinds(outline, block="encoder.0"):
    return " ".join(node.kind for node in architecture.boxes_of(outline, block))


def drawn(outline):
    stage = stages.stages(outline)[0]
    return architecture.svg(outline, stage, stage.main, "en")


def test_the_classroom_model_has_five_stages():
    found = {
        stage.kind: " ".join(stages.local(step.name) for step in stage.steps)
        for stage in stages.stages(outline_of())
    }
    assert found == {
        "embed": "E P X",
        "qkv": "Q K V",
        "attention": "scores attn",
        "output": "attn_out Y residual1 ln1_out",
        "ffn": "ffn_pre ffn_h ffn_out residual2 ln2_out",
    }


@pytest.mark.parametrize("preset", library.names())
def test_every_step_is_in_one_stage(preset):
    outline = outline_of(preset)
    assert tuple(step for stage in stages.stages(outline) for step in stage.steps) == outline.steps


def test_post_ln_adds_and_then_normalises():
    assert kinds(outline_of()) == POST_LN
    assert drawn(outline_of()).count('class="residual"') == 2


def test_pre_ln_normalises_first():
    outline = outline_of(edit=example("pre-ln"))
    assert kinds(outline).startswith("embed norm qkv attention output add norm ffn add")
    assert stages.stage_of(outline, "encoder.0.ln2_out").kind == "ffn"


@pytest.mark.parametrize("rest", ["attention(x, x, w, mask)", "2 * attention(x, x, w, mask)"])
def test_a_removed_residual_loses_its_path(rest):
    outline = outline_of(edit=lambda s: s.replace("x + attention(x, x, w, mask)", rest))
    assert kinds(outline) == POST_LN.replace("add", "step", 1)
    assert drawn(outline).count('class="residual"') == 1


def test_a_removed_norm_is_not_called_one():
    old = "layer_norm(residual1, w.gamma_1, w.beta_1, w.eps)"
    assert kinds(outline_of(edit=lambda s: s.replace(old, "1 * residual1"))).count("norm") == 1


def test_attention_is_found_under_other_names():
    outline = outline_of(edit=lambda s: re.sub(r"\battn\b", "A", s).replace("scores", "S"))
    assert kinds(outline) == POST_LN
    assert stages.attention_near(outline).name == "encoder.0.A"


def test_the_encoder_feeds_cross_attention():
    picture = drawn(outline_of("translate"))
    assert picture.count('class="memory"') == 1 and picture.count('class="residual"') == 5
    assert all(name in picture for name in ("Self-", "Masked self-", "Cross-attention"))


def test_each_block_has_a_button():
    picture = drawn(outline_of("japanese-deep"))
    assert "2×" in picture and picture.count("block-node") == 2
