"""The page that a figure is made for, and the look that all figures share."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.transforms import ScaledTranslation

from frontier.base.errors import InputError, one_of
from frontier.base.tolerances import EXACT
from frontier.display.fonts import families
from frontier.display.fonts import inert as inert
from frontier.display.fonts import told_apart as told_apart

Entry = tuple[Any, str]  # a legend's handle and its text

INK, GREY, PALE = "#1a1a1a", "#767676", "#d9d9d9"
MOST_COLUMNS = 4  # of a legend


@dataclass(frozen=True)
class Preset:
    width: float  # inches
    height: float  # inches, down to the horizontal axis; its labels and the legend add to this
    font_size: float  # points
    serif: bool
    dpi: int


PRESETS = {
    "neurips": Preset(width=5.5, height=2.6, font_size=9, serif=True, dpi=300),
    "icml": Preset(width=3.25, height=1.9, font_size=8, serif=True, dpi=300),
    "slides": Preset(width=10.0, height=3.9, font_size=16, serif=False, dpi=192),
}


class Look(NamedTuple):
    """Colours are Okabe and Ito's. Dashes and markers repeat what they say, for greyscale."""

    color: str
    dashes: Any
    marker: str


LOOKS = (
    Look("#D55E00", "-", "o"),
    Look("#0072B2", (0, (4, 1.5)), "s"),
    Look("#009E73", (0, (1, 1)), "^"),
    Look("#CC79A7", (0, (5, 1.2, 1, 1.2)), "D"),
    Look("#E69F00", (0, (2, 2)), "v"),
    Look(INK, (0, (4, 1, 1, 1, 1, 1)), "P"),
    Look("#56B4E9", (0, (8, 1.5)), "X"),
)
NATURE_LOOKS = dict(zip(("aware", "unaware", "observed"), LOOKS, strict=False))

# Labels are neither TeX nor mathtext, whatever the caller has set.
_PLAIN_TEXT: dict[Any, Any] = {"text.usetex": False, "text.parse_math": True}


def look_at(place: int) -> Look:
    """Past the last colour, the colours come round again with other dashes and markers."""
    turns, at = divmod(place, len(LOOKS))
    return LOOKS[(at + turns) % len(LOOKS)]._replace(color=LOOKS[at].color)


def nature_looks(names: Iterable[str]) -> dict[str, Look]:
    """The three plain Natures always look the same, and the others take the looks that are left."""
    spare = map(look_at, count(len(NATURE_LOOKS)))
    return {name: NATURE_LOOKS.get(name) or next(spare) for name in dict.fromkeys(names)}


def preset_named(name: str) -> Preset:
    return PRESETS[one_of(name, PRESETS, "preset")]


def style(preset: str = "neurips") -> dict[Any, Any]:
    """A preset as a matplotlib style, so that your own titles, legends and lines match.

    Give it to ``plt.style.context``, ``plt.style.use`` or ``plt.rc_context``, and save within it.

    Parameters
    ----------
    preset : {"neurips", "icml", "slides"}, default "neurips"
        The page. A new figure has its width.
    """
    page = preset_named(preset)
    colours, dashes, _ = zip(*LOOKS, strict=True)
    return settings(page) | {
        "figure.figsize": (page.width, 1.3 * page.height),
        "figure.constrained_layout.use": True,
        "axes.prop_cycle": cycler(color=colours, linestyle=dashes),
    }


def settings(preset: Preset) -> dict[Any, Any]:
    scale = preset.font_size / 9
    return _PLAIN_TEXT | {
        "font.family": families(preset.serif),
        "font.size": preset.font_size,
        "mathtext.fontset": "stix" if preset.serif else "dejavusans",
        "axes.labelsize": "medium",
        **dict.fromkeys(("axes.titlesize", "figure.titlesize", "figure.labelsize"), "medium"),
        "legend.fontsize": preset.font_size * 0.9,
        "legend.frameon": False,
        "axes.linewidth": 0.6 * scale,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "lines.linewidth": 1.6 * scale,
        "lines.markersize": 5 * scale,
        "lines.markeredgewidth": 0.8 * scale,
        "hatch.linewidth": 0.4 * scale,
        **{f"{axis}tick.major.width": 0.6 * scale for axis in "xy"},
        **{f"{axis}tick.major.size": 3 * scale for axis in "xy"},
        "pdf.fonttype": 42,  # TrueType: conferences refuse Type 3
        "svg.hashsalt": "frontier",  # or else its ids are random
        "savefig.dpi": preset.dpi,
    }


# matplotlib has one set of settings for the whole process, so one thread draws at a time.
_DRAWING = threading.RLock()


@contextmanager
def styled(page: Preset | None, *, from_defaults: bool = False) -> Iterator[None]:
    """Within this, the settings are the page's, laid over the caller's or matplotlib's own."""
    with _DRAWING, mpl.rc_context():
        own = _PLAIN_TEXT if page is None else settings(page)
        if from_defaults:
            mpl.rcdefaults()
        mpl.rcParams.update(own)
        yield


@contextmanager
def drawing(ax: Axes | None, preset: str | None) -> Iterator[Axes]:
    """Yield axes to draw on: the caller's, in her style unless she names a preset, or new ones."""
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    if ax is not None:
        preset = preset or vars(ax).get("frontier_preset")  # axes made here keep their page
        with styled(None if preset is None else preset_named(preset)):
            if preset is not None:
                keep_fonts(ax)
            yield ax
        return
    from matplotlib import pyplot  # so that the figure shows, as any other would

    page = preset_named(preset or "neurips")
    with _DRAWING:
        figure = pyplot.figure()
        try:
            with styled(page), whole_page(figure, page) as ax:
                vars(ax)["frontier_preset"] = preset or "neurips"
                yield ax
        except BaseException:
            pyplot.close(figure)
            raise


@contextmanager
def whole_page(figure: Figure, preset: Preset) -> Iterator[Axes]:
    """Axes that fill `figure`, which then grows to hold what was put under them."""
    figure.set_size_inches(preset.width, preset.height)
    # About where the layout will put them, so that the legend and ticks know their room.
    em = preset.font_size / 72 / preset.width
    ax = figure.add_subplot(figure.add_gridspec(left=4 * em, right=1 - em, top=0.98)[0])
    keep_fonts(ax)
    vars(ax)["frontier_may_grow"] = True
    yield ax
    del vars(ax)["frontier_may_grow"]
    legend = ax.get_legend()
    lowest = legend.get_window_extent() if legend else ax.xaxis.get_tightbbox()
    assert lowest is not None
    figure.set_figheight(round(figure.get_figheight() + (ax.bbox.y0 - lowest.y0) / figure.dpi, 2))
    figure.set_layout_engine("constrained")


def make_room(ax: Axes, height: float) -> None:
    """Grow the page to this height in font sizes, if it was made for these axes alone."""
    if "frontier_may_grow" in vars(ax) and isinstance(page := ax.figure, Figure):
        page.set_figheight(max(page.get_figheight(), height * mpl.rcParams["font.size"] / 72))


def fitted_range(low: float, high: float, headroom: float = 0.05) -> tuple[float, float]:
    """Limits for an axis that holds these figures. It starts at 0 unless that flattens them."""
    if not high > EXACT:
        return -0.02, 1 + headroom
    if low < 0.4 * high or high - low < EXACT:
        return -0.02 * high, high * (1 + headroom)
    return low - 0.08 * (high - low), high + (0.03 + headroom) * (high - low)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Make the vertical axis a list, from the top down, with a rule between its rows."""
    ax.set_yticks(range(len(names)), names, usetex=False)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    for row in range(1, len(names)):
        ax.axhline(row - 0.5, color=PALE, linewidth=stroke(0.25), zorder=0)


def keep_fonts(ax: Axes) -> None:
    """Ticks are made when the figure is shown, by which time the settings are the caller's."""
    size, family = mpl.rcParams["font.size"], mpl.rcParams["font.family"]
    ax.tick_params(which="both", labelsize=size, labelfontfamily=family)
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set(fontsize=size, fontfamily=family)


def stroke(times: float = 1.0) -> float:
    return times * mpl.rcParams["lines.linewidth"]


def dot(times: float = 1.0) -> float:
    return times * mpl.rcParams["lines.markersize"]


def em_width(ax: Axes) -> float:
    """The width of the axes, in units of the font size."""
    return ax.bbox.width * 72 / ax.figure.dpi / mpl.rcParams["font.size"]


def characters(ax: Axes) -> int:
    """About how many fit across the axes."""
    return max(int(em_width(ax) / 0.47), 10)


def label_axes(ax: Axes, horizontal: str, vertical: str) -> None:
    ax.set_xlabel(horizontal, usetex=False)
    ax.set_ylabel(vertical, usetex=False)


# While panels are drawn, their legends are gathered here and not drawn.
gathered_legends: ContextVar[dict[Axes, tuple[Sequence[Entry], str | None]] | None] = ContextVar(
    "gathered_legends", default=None
)


def legend_below(ax: Axes, entries: Sequence[Entry], title: str | None = None) -> None:
    """Under the axes, where it hides no data."""
    if (gathered := gathered_legends.get()) is not None:
        gathered[ax] = (entries, title)
        return
    labels = ax.xaxis.get_tightbbox()
    drop = (ax.bbox.y0 - labels.y0) / ax.figure.dpi if labels else 0.0
    # Slanted labels that hang off the page will narrow the axes by as much.
    room = 1.04 * (ax.bbox.width + (min(labels.x0, 0) if labels else 0))
    under = ax.transAxes + ScaledTranslation(0, -drop, ax.figure.dpi_scale_trans)
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under}
    fitted_legend(ax, entries, room, title=title, **place)


def _hides_dashes(handle: Any) -> bool:
    """In a short sample of a line, its marker covers the gap between two dashes."""
    is_line = isinstance(handle, Line2D) and handle.get_linestyle() == "--"
    return is_line and handle.get_marker() not in ("None", "none", "")


def fitted_legend(
    owner: Axes | Figure, entries: Sequence[Entry], room: float, **place: Any
) -> Legend:
    """A legend in as many columns as fit in `room` pixels. Repeats are dropped."""
    handles = {text: handle for handle, text in reversed(entries)}
    texts = list(dict.fromkeys(text for _, text in entries))
    rows = -(-len(texts) // MOST_COLUMNS)
    while True:
        legend = owner.legend(
            [handles[text] for text in texts],
            [" "] * len(texts),
            ncols=-(-len(texts) // max(rows, 1)) or 1,
            frameon=False,
            borderpad=0,
            columnspacing=1.2,
            handlelength=3.4 if any(map(_hides_dashes, handles.values())) else 2.2,
            handletextpad=0.5,
            labelspacing=0.3,
            **place,
        )
        # Set afterwards, because legend() may drop a text that starts with an underscore.
        for slot, text in zip(legend.get_texts(), texts, strict=True):
            slot.set_text(text)
        if rows >= len(texts) or legend.get_window_extent().width <= room:
            return legend
        legend.remove()
        rows += 1
