"""The fonts that a figure may use, and users' labels in the characters that those fonts have."""

from collections.abc import Sequence
from functools import cache

import matplotlib as mpl
from matplotlib.font_manager import (
    FontProperties,
    findfont,
    font_family_aliases,
    get_font,
)
from matplotlib.ft2font import FT2Font

from frontier.base.errors import notify
from frontier.base.printing import printable
from frontier.display.escaping import shortened


def families(serif: bool) -> list[str]:
    """The page's fonts, and then the caller's own, for the characters that those lack."""
    own = [name for name in mpl.rcParams["font.family"] if name not in font_family_aliases]
    return list(
        dict.fromkeys(["STIXGeneral"] * serif + ["DejaVu Sans", *filter(_is_truetype, own)])
    )


def _font(family: str) -> FT2Font:
    return get_font(findfont(FontProperties(family=[family])))


def _is_truetype(family: str) -> bool:
    """matplotlib embeds any font in a PDF as TrueType, and viewers show other outlines as blank."""
    profile = _font(family).get_sfnt_table("maxp")
    return profile is not None and profile["version"] == (1, 0)


def inert(text: str, most: int = 36) -> str:
    """A user's label, short enough to fit, and with no $ that would start mathtext.

    A character that no font has is spelt out, since empty boxes would all look alike.
    """
    text = printable(text)
    if not text.isascii():
        fonts = list(map(_font, mpl.rcParams["font.family"]))
        missing = {c for c in text if not any(font.get_char_index(ord(c)) for font in fonts)}
        text = "".join(ascii(c)[1:-1] if c in missing else c for c in text)
        if missing:
            _tell_once_of_missing_characters()
    return shortened(text, most).replace("$", r"\$")


@cache
def _tell_once_of_missing_characters() -> None:
    notify(
        "Some labels are spelt as code points, since the figure's fonts lack their characters. For "
        "Chinese, Japanese or Korean, name a TrueType font such as WenQuanYi Zen Hei in "
        "matplotlib's setting font.family."
    )


def told_apart(texts: Sequence[str], lengths: Sequence[int]) -> list[str]:
    """Inert labels, cut to the first of these lengths at which they differ, or else numbered."""
    for most in lengths:
        names = [inert(text, most) for text in texts]
        if len(set(names)) == len(names):
            return names
    return [f"{inert(text, lengths[0])} ({number})" for number, text in enumerate(texts, start=1)]
