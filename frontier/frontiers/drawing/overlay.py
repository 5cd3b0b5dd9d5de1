"""What one Axes shows of several results: their looks, their names and their common legend."""

from dataclasses import dataclass, field
from textwrap import fill

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from frontier.display.several import numbered
from frontier.display.style import (
    Entry,
    Look,
    characters,
    inert,
    label_axes,
    legend_below,
    look_at,
    nature_looks,
    told_apart,
)
from frontier.frontiers.result import Comparison


@dataclass
class Layer:
    """One result on the axes. It holds no result, so that the figure can still be pickled."""

    label: str | None
    source: str
    tv: float
    objective: str
    constraint: str
    looks: dict[str, Look]  # by Nature
    own: list[Entry] = field(default_factory=list)  # its curves, which go under its name
    keys: list[Entry] = field(default_factory=list)  # what means the same in every layer


@dataclass
class Overlay:
    """It is kept with the axes, so that a later call adds to the legend of an earlier one."""

    axis: str | None = None
    natures: list[str] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)
    models: int = 0
    markers: list[Line2D] = field(default_factory=list)  # of those models
    witness: Artist = field(default_factory=Artist)  # it leaves the axes when they are cleared

    @classmethod
    def on(cls, ax: Axes) -> "Overlay":
        overlay = vars(ax).get("frontier_overlay")
        if overlay is None or overlay.witness not in ax.get_children():
            overlay = vars(ax)["frontier_overlay"] = cls()
            ax.add_artist(overlay.witness).set_in_layout(False)
        return overlay

    def add(self, comparison: Comparison, label: str | None, color: str | None) -> Layer:
        Q, first = comparison.distribution, comparison.frontiers[0]
        looks = self._looks(list(comparison), label is None and color is None)
        if color is not None:
            looks = {nature: look._replace(color=color) for nature, look in looks.items()}
        self.layers.append(Layer(label, Q.name, Q.tv, first.minimize, first.subject_to, looks))
        return self.layers[-1]

    def _looks(self, natures: list[str], is_plain: bool) -> dict[str, Look]:
        """The Natures' own looks, or else a colour and marker for the result, and their dashes."""
        used = [look for layer in self.layers for look in layer.looks.values()]
        own = nature_looks([*self.natures, *natures])
        if is_plain and not {own[n].color for n in natures} & {u.color for u in used}:
            return {nature: own[nature] for nature in natures}
        look = next(
            look
            for look in map(look_at, range(len(self.layers), len(self.layers) + len(used) + 1))
            if look not in used or len(used) >= 49
        )
        if len(natures) == 1:
            return {natures[0]: look}
        return {nature: look._replace(dashes=own[nature].dashes) for nature in natures}

    def describe(self, ax: Axes) -> None:
        """Label the axes and make the legend, in words that are true of every layer."""
        first, tvs = self.layers[0], [f"{layer.tv:.3f}" for layer in self.layers]
        objective = first.objective if self._share("objective") else "violation"
        constraint = inert(first.constraint, 28) if self._share("constraint") else "constraint"
        tv = f" (TV = {tvs[0]})" if len(set(tvs)) == 1 else ""
        horizontal = {
            "tau": f"{constraint} level, τ = δ/TV{tv}",
            "delta": f"{constraint} level, δ",
        }.get(self.axis or "", "Nature")
        label_axes(ax, horizontal, f"{inert(objective, 28)}, ε")
        names, title = self._names(), None
        if self.axis == "tau" and not tv:
            each = dict.fromkeys(f"{tv} ({name})" for tv, name in zip(tvs, names, strict=True))
            title = fill(f"TV = {', '.join(each)}", characters(ax))
        entries = [
            (handle, self._text(layer, name, text))
            for layer, name in zip(self.layers, names, strict=True)
            for handle, text in layer.own
        ]
        legend_below(ax, entries + [key for layer in self.layers for key in layer.keys], title)

    def _share(self, trait: str) -> bool:
        return len({getattr(layer, trait) for layer in self.layers}) == 1

    def _names(self) -> list[str]:
        """A layer with no label needs a name only if it could be taken for another."""
        plain = [layer for layer in self.layers if layer.label is None]
        natures = [nature for layer in plain for nature in layer.looks]
        if len(set(natures)) == len(natures) and self._share("tv"):
            return [inert(layer.label or "") for layer in self.layers]
        names = numbered([layer.label or layer.source or "Q" for layer in self.layers])
        return told_apart(names, (36, 60))

    def _text(self, layer: Layer, name: str, text: str) -> str:
        """A curve's text is its Nature, and then perhaps a comma and what kind of curve it is."""
        if layer.label is not None and len(layer.looks) == 1 and ":" not in text:
            text = "".join([name, *text.partition(",")[1:]])
        elif name:
            text = f"{name}, {text.replace(' Nature', '')}"
        criteria = [getattr(layer, t) for t in ("objective", "constraint") if not self._share(t)]
        unsaid = [criterion for criterion in map(inert, criteria) if criterion not in text]
        return f"{text} ({', '.join(unsaid)})" if unsaid else text
