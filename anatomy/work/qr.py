"""A link as a QR code."""

import segno

MAX_CHARACTERS = 1_200  # 129 squares a side, about the most that a phone reads from a projector


def data_uri(url: str) -> str | None:
    """An SVG image, black on white in either theme. None if the link is too long."""
    if len(url) > MAX_CHARACTERS:
        return None
    # Scoring all eight masks is most of the time, and compressed data suits any of them.
    code = segno.make_qr(url, error="l", mask=2)
    return code.svg_data_uri(light="white", omitsize=True)
