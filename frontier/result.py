"""What every result can do: show itself, become a table, and be saved."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from frontier.storage.files import Document, PathLike, new_document, write_document

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    _kind: ClassVar[str]

    @abstractmethod
    def _body(self) -> Document:
        """The result as JSON, without the header that all documents have."""

    @abstractmethod
    def _rows(self) -> list[dict[str, Any]]:
        """The result as a table, unrounded."""

    def _document(self) -> Document:
        return new_document(self._kind, self._body())

    def save(self, path: PathLike) -> None:
        """Write the result as JSON, atomically. `frontier.load` opens it."""
        write_document(path, self._document())

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._rows())

    def __repr__(self) -> str:
        from frontier.output.tables import to_table

        return to_table(self, "text")

    def _repr_html_(self) -> str:
        from frontier.output.tables import to_table

        return to_table(self, "html")
