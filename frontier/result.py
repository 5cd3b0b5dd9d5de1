"""What every result can do: show itself, become a table, and be saved."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from frontier.storage.codec import encode
from frontier.storage.files import Document, PathLike, new_document, write_document

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

RESULTS: dict[str, type["Result"]] = {}


class Result(ABC):
    """A frozen dataclass whose fields are what is saved. `load` finds its class by its `kind`."""

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind
        RESULTS.setdefault(kind, cls)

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

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the result's own figure, on `ax` if it is given.

        The options are that figure's: `plot_convergence`'s for a simulation, and
        `plot_frontiers`'s for frontiers and audits.
        """
        from frontier.output.figures import plot_result

        return plot_result(self, ax, options)

    def __repr__(self) -> str:
        from frontier.output.tables import to_table

        return to_table(self, "text")

    def _repr_html_(self) -> str:
        from frontier.output.tables import to_table

        return to_table(self, "html")


def document_of(result: Result) -> Document:
    return new_document(result.kind, encode(result))
