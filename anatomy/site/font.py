"""Cuts STIX Two Math down to what derivations use, so that MathML looks the same everywhere."""

from pathlib import Path

from anatomy.site.downloads import node_modules
from anatomy.site.tools import cached, digest

SOURCE = "@fontsource/stix-two-math/files/stix-two-math-latin-400-normal.woff"
RANGES = (
    (0x20, 0x7E),  # ASCII
    (0x391, 0x3A9),  # Greek
    (0x3B1, 0x3C9),
    (0x1D434, 0x1D467),  # italic Latin
    (0x1D6FC, 0x1D71B),  # italic Greek
)
SIGNS = "ℎ\u00a0\u2009\u2061\u2062·×÷±¬¯ˆ˜‖…′←→↦∈∏∑−∕∗∘√∞∣∧∨≈≠≤≥⊙⊤⋅⋯⌈⌉⌊⌋⟨⟩⏞⏟ℝ"


def math_font() -> bytes:
    source = node_modules() / SOURCE

    def cut(folder: Path) -> None:
        from fontTools import subset

        options = subset.Options(flavor="woff2", hinting=False, layout_features=["ssty", "kern"])
        font = subset.load_font(source, options)
        cutter = subset.Subsetter(options)
        codes = [code for first, last in RANGES for code in range(first, last + 1)]
        cutter.populate(unicodes=codes, text=SIGNS)
        cutter.subset(font)
        # The licence keeps the original's name for the original.
        for name in font["name"].names:
            if name.nameID in {1, 3, 4, 6}:
                name.string = "AnatomyMath"
        subset.save_font(font, folder / "math.woff2", options)

    key = digest(source.read_bytes(), str(RANGES), SIGNS)
    return (cached("font", key, cut) / "math.woff2").read_bytes()
