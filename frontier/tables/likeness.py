"""What labels that look alike have in common. And the usual ways to write one word."""

import re
import unicodedata

from frontier.base.labels import Label, label_key, label_number

_DASHES = "‐‒–—―−_"
_QUOTES = '‘’‚‛“”„ʼʻ′´`"'
_CYRILLIC, _LATIN = "авекмнорстухі", "abekmhopctyxi"
_PLAIN = str.maketrans(
    _DASHES + _QUOTES + _CYRILLIC, "-" * len(_DASHES) + "'" * len(_QUOTES) + _LATIN
)
_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")

_YES, _NO = {"yes", "y", "true", "t"}, {"no", "n", "false", "f"}
_SEXES = {"f", "female", "woman", "women"}, {"m", "male", "man", "men"}
_TWO_VALUED = _YES.union(_NO, *_SEXES, "01")


def are_synonyms(first: Label, second: Label, *, outcomes: bool = False) -> bool:
    """Whether they are two usual ways to write one sex, yes or no. For outcomes, 1 is yes."""
    pair = {appearance(first, False), appearance(second, False)}
    kinds = (_YES | {"1"}, _NO | {"0"}) if outcomes else (_YES - {"t"}, _NO - {"f"}, *_SEXES)
    return len(pair) == 2 and any(pair <= kind for kind in kinds)


def is_sex_or_truth(label: Label) -> bool:
    return appearance(label, False) in _TWO_VALUED


def appearance(label: Label, keep_case: bool) -> str:
    """A label without its typography: widths, accents, dashes, quotes, spaces and zeros."""
    key = text = label_key(label, keep_case).translate(_PLAIN)
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    if not text.isprintable():
        text = "".join(filter(str.isprintable, text))
    text = _BETWEEN_LETTERS.sub("", text.replace(" ", "")).removesuffix(".").strip("'")
    number = label_number(text.replace(",", "."))
    # Longer whole numbers are codes, which a float would confuse.
    return f"{number + 0:.15g}" if number is not None and abs(number) < 1e15 else text or key
