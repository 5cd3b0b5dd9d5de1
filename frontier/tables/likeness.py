"""What labels that look alike have in common. And the usual ways to write one word."""

import re
import unicodedata

from frontier.base.labels import NO_NUMBER, Label, label_key, label_number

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
# What databases, spreadsheets and statistical packages write in place of a value.
_PLACEHOLDER = re.compile(
    r"\\n|nat|n\.a\.?|-{2,}|\.{2,}|\((blank|null|missing)\)|missing|undefined|#[a-z/0]+[!?]"
)


def may_be_missing(label: Label) -> bool:
    key = label_key(label)
    return key in NO_NUMBER or bool(_PLACEHOLDER.fullmatch(key))


def is_slip(first: Label, second: Label) -> bool:
    """Whether two words differ by a letter left out, or by two swapped, after their first.

    A letter in another's place is no slip, since hired and fired differ by that.
    """
    short, long = sorted((label_key(first), label_key(second)), key=len)
    if len(long) < 5 or not (short + long).isalpha() or short == long or long.endswith("ii"):
        return False
    return any(
        short in (long[:at] + long[at + 1 :], long[:at] + long[at : at + 2][::-1] + long[at + 2 :])
        for at in range(1, len(long))
    )


def says_yes_and_no(labels: list[Label]) -> bool:
    words = {appearance(label, False) for label in labels}
    return bool(words & (_YES | {"1"}) and words & (_NO | {"0"}))


def are_synonyms(first: Label, second: Label, *, outcomes: bool = False) -> bool:
    """Whether they are two usual ways to write one sex, yes or no. Only an outcome T is yes."""
    pair = {appearance(first, False), appearance(second, False)}
    yes, no = _YES | {"1"}, _NO | {"0"}
    kinds = (yes, no) if outcomes else (yes - {"t"}, no - {"f"}, *_SEXES)
    if not outcomes and pair & {"0", "1"} and pair & {"y", "n"}:  # both may be codes of a scale
        return False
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
