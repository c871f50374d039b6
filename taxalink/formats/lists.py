"""The lists that the Python API returns, which a notebook shows and pandas converts."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from taxalink.core import Code, Document
from taxalink.formats.record import Describe, Entry, Record, RecordLayout, entries_of

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_SHOWN = 20  # notes


class Saving:
    """Results that can save themselves."""

    writer: ClassVar[Callable[[Any, Path, str | None, Any], None]]
    """The package sets this as it is imported, since a page needs the layers above this one."""

    def save(self, path: Path | str, format: str | None = None, *, kb: Any = None) -> Path:
        """Write the results to a file that only you can read, and return its path.

        Args:
            path: The file, whose extension picks the format. Notes take those of `annotate -o`,
                and rows take .xlsx, .csv, .tsv, .jsonl and .parquet.
            format: For notes, a format of `annotate --format`, such as "label-studio".
            kb: The KB that names their codes. Default: yours if you have one, or the core.
        """
        Saving.writer(self, Path(path), format, kb)
        return Path(path)


class Documents(Saving, list[Document]):
    """Notes with their mentions. A notebook shows the first few, highlighted."""

    def __init__(
        self,
        documents: Iterable[Document],
        layout: RecordLayout,
        describe: Describe,
        entries: Sequence[Entry] | None = None,
        *,
        have_own_ids: bool = True,
    ) -> None:
        """Hold the documents. `entries` gives the rows' order and marks, if the input had any."""
        super().__init__(documents)
        self.layout, self.entries, self.have_own_ids = layout, entries, have_own_ids
        codes = {mention.code for note in self for mention in note.mentions}
        self._taxa = {code: describe(code) for code in codes if code}  # a KB cannot be pickled

    def to_pandas(self) -> "DataFrame":
        """Return a DataFrame with a row for each mention, in the columns of Parquet output."""
        from taxalink.formats.parquet import arrow_table

        rows = self.layout.rows(self.entries or entries_of(self), self._describe)
        nullable = {int: "Int64", bool: "boolean"}  # else a gap would change the column's type
        own = {a.name: nullable[a.cell_kind] for a in self.layout.own if a.cell_kind in nullable}
        return arrow_table(rows, self.layout.columns).to_pandas().astype(own)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        if not isinstance(index, slice):
            return found
        return Documents(found, self.layout, self._describe, have_own_ids=self.have_own_ids)

    def _describe(self, code: Code) -> str:
        return self._taxa.get(code, "")

    def _repr_html_(self) -> str:
        more = f"<p>and {len(self) - _MOST_SHOWN} more notes</p>" * (len(self) > _MOST_SHOWN)
        return "".join(note._repr_html_() for note in self[:_MOST_SHOWN]) + more


class Rows(NamedTuple):
    """A table whose rows may be a stream."""

    columns: Sequence[str]
    cells: Iterable[Iterable[object]]


class Records(Saving, list[Record]):
    """Rows as dicts. `columns` has their keys, even if there is no row."""

    def __init__(self, columns: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
        self.columns = list(columns)
        super().__init__(dict(zip(self.columns, row, strict=True)) for row in rows)

    def filled(self) -> "Records":
        """Return the rows without the columns that are empty in all of them."""
        kept = [c for c in self.columns if not self or any(r[c] not in (None, "") for r in self)]
        return Records(kept, (map(record.get, kept) for record in self))

    def to_pandas(self) -> "DataFrame":
        import pandas

        return pandas.DataFrame(list(self), columns=self.columns)

    def _repr_html_(self) -> Any:
        return self.to_pandas()._repr_html_()
