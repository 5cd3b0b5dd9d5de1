"""What every result can do: show itself, become a table, and be saved."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from frontier.base.codec import encode
from frontier.base.files import Document, PathLike, new_document, write_document
from frontier.display.tables import to_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Result(ABC):
    """A frozen dataclass whose fields are what is saved. `load` finds its class by its `kind`."""

    kind: ClassVar[str]
    further_rows: ClassVar[int] = 12  # that a screen shows of each table after the first

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind

    @abstractmethod
    def to_records(self) -> list[dict[str, Any]]:
        """The rows of `to_frame`, unrounded, as dicts."""

    def to_frame(self) -> "pd.DataFrame":
        """The result as a tidy table, unrounded."""
        import pandas as pd

        return pd.DataFrame(self.to_records())

    def save(self, path: PathLike) -> None:
        """Write the result as JSON, atomically. `frontier.load` opens it."""
        write_document(path, document_of(self))

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        x: str | None = None,
        nature: str | Sequence[str] | None = None,
        runs: Any = None,
        audits: Any = None,
        label: str | None = None,
        color: Any = None,
        panel: str | None = None,
        preset: str | None = None,
    ) -> "Axes":
        """Draw the result's own figure. An option that this figure lacks is refused.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. They keep your style, unless you give a `preset` too.
        x : {"tau", "delta"}, optional
            For frontiers and surfaces, the horizontal axis.
        nature : str or list of str, optional
            For frontiers and surfaces, the Natures to draw.
        runs, audits : optional
            For frontiers, the simulations and audited models to mark.
        label, color : optional
            For a frontier among others, its name and colour.
        panel : str, optional
            For the corrector's report, one panel alone, as in `plot_correction`.
        preset : {"neurips", "icml", "slides"}, optional
            The page. New axes are for NeurIPS by default.
        """
        from frontier.display.figures import plot_result

        return plot_result(
            self,
            ax,
            preset,
            x=x,
            nature=nature,
            runs=runs,
            audits=audits,
            label=label,
            color=color,
            panel=panel,
        )

    def __repr__(self) -> str:
        return to_table(self, "text")

    def _repr_html_(self) -> str:
        return to_table(self, "html")


def document_of(result: Result) -> Document:
    return new_document(result.kind, encode(result))
