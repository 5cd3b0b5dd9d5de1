"""Labels of contexts and groups: their plain form, text, order, and how two of them match."""

import json
import math
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from frontier.base.errors import InputError

Label = Hashable  # None (missing), a bool, an int, a finite float, a str, or a tuple of these

EVERYONE = "all"  # the only context of a table with no features

# Keys that mean "missing" where a number is expected. Anywhere else they are labels like any other.
NO_NUMBER = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-"})

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_BAND = re.compile(rf"[(\[](-inf|{_NUMBER.pattern}), ?\S+[)\]]")  # as pandas' cut writes them


def plain_label(value: Any) -> Label:
    """Return `value` as built-in values that JSON keeps exactly. Other types become text."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, tuple | list):
        return tuple(plain_label(part) for part in value)
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return None
        # By way of text, a float32's 0.7 stays 0.7 and does not become 0.699999988.
        return float(str(value)) if math.isfinite(value) else str(value)
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, np.ndarray) and not value.ndim:
        return plain_label(value[()])
    if isinstance(value, np.datetime64):
        return plain_label(value.astype("datetime64[us]").item())
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' own, known without importing it
        return None
    # A date has one label, whether or not its type also holds a time.
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def as_printed(number: float) -> float:
    """What a float32 prints as, if `number` may be one that pandas has widened."""
    is_short = abs(number) < 1e38 and float(np.float32(number)) == number
    return float(str(np.float32(number))) if is_short else number


def label_to_json(label: Label) -> Any:
    plain = plain_label(label)
    return [label_to_json(part) for part in plain] if isinstance(plain, tuple) else plain


def label_from_json(stored: Any) -> Label:
    if isinstance(stored, dict):
        raise InputError(f"A label is text, a number or a list of them, not {stored!r}.")
    return tuple(map(label_from_json, stored)) if isinstance(stored, list) else stored


def label_text(label: Label) -> str:
    """Readable text. The parts of a tuple are joined by &, and quoted if they contain one."""
    if label is None:
        return "(missing)"
    if isinstance(label, tuple):
        return " & ".join(
            json.dumps(text, ensure_ascii=False) if "&" in text or '"' in text else text
            for text in map(label_text, label)
        )
    return repr(label).removesuffix(".0") if type(label) is float else str(label)


def listing(labels: Sequence[Label], most: int = 12) -> str:
    """The first few labels, for a message."""
    shown = ", ".join(repr(label_text(label)[:60]) for label in labels[:most])
    return shown + (f" and {len(labels) - most:,} more" if len(labels) > most else "")


def clean_label(value: Any) -> Label:
    """A cell's label: stray spaces are dropped, accents composed, and empty text is missing."""
    label = plain_label(value)
    if isinstance(label, str):
        words = label.strip("\ufeff\u200b\0").split()  # invisible padding that split() keeps
        return unicodedata.normalize("NFC", " ".join(words)) or None
    return label


def label_key(label: Label, keep_case: bool = False) -> str:
    """What two clean labels share when they are the same label."""
    text = "" if label is None else label_text(label)
    return text if keep_case else text.casefold()


def label_number(label: Label) -> float | None:
    """The number that a label is or spells, if any."""
    if isinstance(label, int | float) or (isinstance(label, str) and _NUMBER.fullmatch(label)):
        return float(label)
    return None


def label_order(label: Label) -> tuple[int, float, str, str]:
    """Sort key: numbers and bands by value, then text alphabetically, then the missing label."""
    text = label_text(label)
    number = float(band[1]) if (band := _BAND.fullmatch(text)) else label_number(label)
    kind = 2 if label is None else 1 if number is None else 0
    return kind, number or 0.0, text.casefold(), text


class LabelFinder:
    """Finds the known label that a raw value stands for."""

    def __init__(self, labels: Iterable[Label], keep_case: bool = False) -> None:
        self._keep_case = keep_case
        self._positions = {label: at for at, label in enumerate(labels)}
        self._exact = {label: label for label in self._positions}
        self._by_key: dict[str, list[Label]] = {}
        self._by_number: dict[float | None, list[Label]] = {}
        for label in self._exact:
            self._by_key.setdefault(label_key(label, keep_case), []).append(label)
            self._by_number.setdefault(label_number(label), []).append(label)
        self._all_text = all(isinstance(label, str | None) for label in self._exact)

    def position(self, value: Any) -> int | None:
        """Where among the labels `value` is, or None if it stands for none of them."""
        return self._positions.get(self.find(value))

    def find(self, value: Any) -> Label:
        """The known label, or else the label that `value` would have had beside them."""
        plain = plain_label(value)
        if plain in self._exact:
            return self._exact[plain]
        if isinstance(plain, float) and as_printed(plain) in self._exact:
            return self._exact[as_printed(plain)]
        label = tuple(map(clean_label, plain)) if isinstance(plain, tuple) else clean_label(plain)
        is_number = isinstance(label, int | float)
        matches = self._by_key.get(label_key(label, self._keep_case), [])
        if is_number and not matches:  # 5 finds "5.0" or "05", but the text "5" does not
            matches = self._by_number.get(label_number(label), [])
        if len(matches) == 1:
            return matches[0]
        return label_text(label) if is_number and self._all_text else label
