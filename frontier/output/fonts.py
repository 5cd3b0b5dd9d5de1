"""The fonts that a figure may use, and users' labels in the characters that those fonts have."""

import logging
from collections.abc import Sequence
from functools import cache

import matplotlib as mpl
from fontTools.ttLib import TTFont
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from frontier.errors import notify
from frontier.output.escaping import shortened
from frontier.printing import printable

# matplotlib ships no font for Chinese, Japanese or Korean, so use the system's if it has one.
_FALLBACKS = (
    "Noto Sans CJK JP", "Noto Sans SC", "Noto Sans TC", "Noto Sans JP", "Noto Sans KR",
    "Arial Unicode MS", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei", "Droid Sans Fallback", "IPAGothic", "NanumGothic",
)  # fmt: skip


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Some fallbacks have only a medium weight, which matplotlib would report for every size."""
    message = record.getMessage()
    return not ("font weight" in message and any(name in message for name in _FALLBACKS))


logging.getLogger("matplotlib.font_manager").addFilter(_is_worth_logging)


def families(serif: bool) -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    fallbacks = [name for name in _FALLBACKS if name in installed and _is_truetype(_file_of(name))]
    return ["STIXGeneral"] * serif + ["DejaVu Sans", *fallbacks]


def _file_of(family: str) -> str:
    return findfont(FontProperties(family=[family]))


@cache
def _is_truetype(path: str) -> bool:
    """matplotlib embeds any font in a PDF as TrueType, and viewers show other outlines as blank."""
    with TTFont(path, fontNumber=0, lazy=True) as font:
        return "glyf" in font


def inert(text: str, most: int = 36) -> str:
    """A user's label, short enough to fit, and with no $ that would start mathtext.

    A character that no font has is spelt out, since empty boxes would all look alike.
    """
    text = printable(text)
    if not text.isascii():
        fonts = [get_font(_file_of(family)) for family in mpl.rcParams["font.family"]]
        missing = {c for c in text if not any(font.get_char_index(ord(c)) for font in fonts)}
        text = "".join(ascii(c)[1:-1] if c in missing else c for c in text)
        if missing:
            _tell_once_of_missing_characters()
    return shortened(text, most).replace("$", r"\$")


@cache
def _tell_once_of_missing_characters() -> None:
    notify(
        "Some labels are spelt as code points, since the figure's fonts lack their characters. For "
        "Chinese, Japanese or Korean, install a TrueType font such as WenQuanYi Zen Hei."
    )


def told_apart(texts: Sequence[str], lengths: Sequence[int]) -> list[str]:
    """Inert labels, cut to the first of these lengths at which they differ, or else numbered."""
    for most in lengths:
        names = [inert(text, most) for text in texts]
        if len(set(names)) == len(names):
            return names
    return [f"{inert(text, lengths[0])} ({number})" for number, text in enumerate(texts, start=1)]
