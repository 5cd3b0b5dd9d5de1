"""What every result can do: show itself, become a table, and be saved."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from frontier.base.codec import encode
from frontier.base.errors import InputError
from frontier.base.files import (
    Document,
    new_document,
    table_format_of,
    write_document,
    write_text,
)
from frontier.base.origin import Origin, completed, is_source
from frontier.base.paths import PathLike, resolved
from frontier.display.invocation import command_inputs, command_origin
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

    @property
    def origin(self) -> Origin | None:
        """Where it came from: the `call`, its `options`, its `tables` and the `versions`.

        Each table has a name and a SHA-256 hash. It is None for a file that did not record this.
        """
        return completed(vars(self).get("origin"))

    def save(self, path: PathLike) -> None:
        """Write the result, atomically.

        Parameters
        ----------
        path : path
            A name that ends in .csv, .md or .tex gets the table. Otherwise it is the whole result
            as JSON, which `frontier.load` opens. The suffix of any other format is refused.
        """
        path = resolved(path)
        if is_source(path, self.origin):
            raise InputError(f"{path} is the table that this came from. Choose another name.")
        save_result(self, path)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        x: str | None = None,
        nature: Any = None,
        runs: Any = None,
        audits: Any = None,
        arrows: Any = None,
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
        nature : str, Nature or a list of them, optional
            For frontiers and surfaces, the Natures to draw.
        runs, audits : optional
            For frontiers, the simulations and audited models to mark.
        arrows : dict or list of pairs, optional
            For frontiers, the models to join, by their names.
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
            arrows=arrows,
            label=label,
            color=color,
            panel=panel,
        )

    def __repr__(self) -> str:
        return to_table(self, "text")

    def _repr_html_(self) -> str:
        return to_table(self, "html")


def document_of(result: Result) -> Document:
    origin = completed(command_origin()) or result.origin
    return new_document(result.kind, {"origin": origin, **encode(result, copy=False)})


def save_result(result: Any, path: Path) -> None:
    """Several results, by their names, can be saved as one table."""
    if table_format := table_format_of(path):
        write_text(path, to_table(result, table_format), sources=command_inputs())
    else:
        write_document(path, document_of(result), sources=command_inputs())
