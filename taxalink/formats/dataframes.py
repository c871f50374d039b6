"""DataFrames as input. pandas is not imported unless the caller has imported it."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from taxalink.formats.table import Table


@dataclass(frozen=True, eq=False)
class Frame:
    """A DataFrame that stands in for a file."""

    data: Any = field(repr=False)
    stem = "note"

    def __str__(self) -> str:
        return "the DataFrame"

    @property
    def headings(self) -> list[str]:
        return list(map(str, self.data.columns))

    def cells(self, columns: Sequence[int], rows: int | None = None) -> Iterator[tuple[Any, ...]]:
        """Yield the rows of these columns as Python values, with None for a missing one."""
        chosen = self.data.iloc[:rows, list(columns)].astype(object)
        yield from chosen.where(chosen.notna(), None).itertuples(index=False, name=None)

    def table(self) -> Table:
        from pandas.api.types import infer_dtype

        kinds = {"integer": int, "floating": float, "boolean": bool}
        types = (kinds.get(infer_dtype(column), str) for _, column in self.data.items())
        headings = dict(zip(self.headings, types, strict=True))
        return Table.of(str(self), headings, self.cells(list(map(self.headings.index, headings))))


def as_frame(given: object) -> Frame | None:
    """Wrap a DataFrame or a Series of texts, or return None. A named index becomes a column."""
    if not (pandas := sys.modules.get("pandas")):
        return None
    data: Any = given
    if isinstance(data, pandas.Series):
        data = data.to_frame("text")
    if not isinstance(data, pandas.DataFrame):
        return None
    named = [name for name in data.index.names if name is not None and name not in data.columns]
    return Frame(data.assign(**{str(name): data.index.get_level_values(name) for name in named}))
