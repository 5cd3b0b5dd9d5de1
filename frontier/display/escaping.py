"""Users' labels as inert text, in each language that a table is written in."""

import re
import unicodedata

from frontier.base.printing import printable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After the \\ that ends a row, a bare [ or * would be read as its argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}", "τ": r"$\tau$", "δ": r"$\delta$", "ε": r"$\varepsilon$",
    "−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "∞": r"$\infty$", "·": r"$\cdot$", "×": r"$\times$",
    "±": r"$\pm$", "√": r"$\surd$", "γ": r"$\gamma$", "½": "1/2", "“": "``", "”": "''", "‘": "`",
    "…": r"\dots{}", "–": "--", "—": "---", "’": "'", "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}",
    "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "œ": r"\oe{}", "£": r"\pounds{}",
}  # fmt: skip
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip

# A bracket starts a link only before ( or [, so an interval keeps its plain form.
_MARKDOWN = re.compile(r"[\\`*_|$~#]|(?<=\])[(\[:]|^[-+=]|(?<=\d)[.)](?= )|:(?=//)")


def shortened(text: str, most: int) -> str:
    """At most `most` characters. The end is kept, since that is where long labels often differ."""
    if len(text) <= most:
        return text
    tail = most // 3
    return f"{text[: most - tail - 1].rstrip()}…{text[-tail:].lstrip()}"


def for_latex(text: str) -> str:
    """ASCII that plain pdflatex compiles. A character that it lacks becomes its code point."""
    composed = unicodedata.normalize("NFC", text)
    # Two hyphens, as in an option's name, would be set as a dash.
    parts = re.split("(?<=-)(?=-)", composed)
    return "{}".join("".join(map(_latex_character, part)) for part in parts)


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def for_markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", text.strip())  # an indent would start a code block
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def for_spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
