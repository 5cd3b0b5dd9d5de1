"""Reading a column's values as times, which are counted in days from the start of 1970."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import product
from typing import Any

import numpy as np

from frontier.base.labels import clean_label, label_text

ISO, DURATION = "ISO8601", "days"

_LIKE_A_TIME = re.compile(
    r"\d{4}-\d\d$|\d{1,4}([-/.])\d\d?\1\d{1,4}(?!\d)|\d\d?:\d\d\b"
    r"|(\d\d?[ -])?[A-Za-z]{3,9}[ -](\d\d?, )?\d{2,4}\b"
)
_DAYS = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *(f"%{a}{mark}%{b}{mark}%{year}" for a, b in ("dm", "md") for mark in "/-" for year in "Yy"),
    *("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %Y", "%B %Y"),
)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
_FORMATS = (*_DAYS, *map(" ".join, product(_DAYS, _CLOCKS)), *_CLOCKS)
_EPOCH = datetime(1970, 1, 1)
_TRIED = 9  # values, from which the formats to try are chosen


@dataclass(frozen=True)
class Times:
    days: np.ndarray  # for each value; NaN where it is no time
    format: str
    is_ambiguous: bool  # whether day and month could change places


def as_times(values: np.ndarray) -> Times | None:
    """The reading that fits the most of these values, if any fits most of a few of them."""
    some = values[:: max(1, len(values) // _TRIED)].tolist()
    likely = [value for value in some if _is_like_a_time(value)]
    if 2 * len(likely) <= len(some):
        return None
    if isinstance(likely[0], timedelta):
        return Times(days_of(values, DURATION), DURATION, is_ambiguous=False)
    texts = [str(clean_label(value)) for value in likely]
    formats = [ISO] * any(map(_is_iso, likely))
    formats += [form for form in _FORMATS if any(_fits(text, form) for text in texts)]
    if not formats:
        return None
    readings = [(days_of(values, form), form) for form in formats]
    gaps = [np.isnan(days).sum() for days, _ in readings]
    (days, form), *rivals = (
        one for one, gap in zip(readings, gaps, strict=True) if gap == min(gaps)
    )
    return Times(days, form, any(not np.array_equal(days, x, equal_nan=True) for x, _ in rivals))


def days_of(values: np.ndarray, form: str) -> np.ndarray:
    """Each value as a time in this format or in ISO's, or else NaN. A duration is its days."""
    import pandas as pd

    cells = pd.Series(values.astype(object), dtype=object)
    if form == DURATION:
        return np.array(pd.to_timedelta(cells, errors="coerce") / pd.Timedelta(days=1), float)
    cells = cells.map(lambda cell: cell if isinstance(cell, date) else str(cell).strip())
    days = np.full(len(cells), np.nan)
    for tried in dict.fromkeys([form, ISO]):
        left = np.isnan(days)
        times = pd.to_datetime(cells[left], format=tried, errors="coerce", utc=True)
        micros = times.dt.tz_localize(None).to_numpy("datetime64[us]")
        days[left] = (micros - np.datetime64(_EPOCH)) / np.timedelta64(1, "D")
    return days


def time_text(days: float, form: str) -> str:
    if form == DURATION:
        return f"{days:.12g} days"
    moment = _EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    return str(moment.time()) if form in _CLOCKS else label_text(clean_label(moment))


def _is_like_a_time(value: Any) -> bool:
    return isinstance(value, date | timedelta) or bool(_LIKE_A_TIME.match(str(value).strip()))


def _is_iso(value: Any) -> bool:
    return isinstance(value, date) or bool(re.match(r"\s*\d{4}-\d", str(value)))


def _fits(text: str, form: str) -> bool:
    if text.count(":") != form.count(":"):  # a quick way past most formats
        return False
    if form.startswith("%d.%m.%y") and not re.match(r"\d\d\.\d\d", text):  # 1.2.10 is a version
        return False
    try:
        datetime.strptime(text, form)
    except ValueError:
        return False
    return True
