"""An output that may be the terminal, on which results are drawn as a table."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from taxalink.commands.terminal import print_table
from taxalink.core import Document
from taxalink.formats.impact import impact_rows, write_impact_jsonl, write_impact_tsv
from taxalink.formats.record import RecordLayout
from taxalink.reports import output
from taxalink.reports.output import Format
from taxalink.support.spreadsheet import write_csv

IMPACT_FORMATS = (Format.TSV, Format.JSONL, Format.CSV, Format.TABLE)


class Output(output.Output):
    def write_impact(
        self, documents: Iterable[Document], layout: RecordLayout, drafts: Path | None
    ) -> None:
        with self.text(drafts) as file:
            match self.format:
                case Format.TSV:
                    write_impact_tsv(documents, layout, file)
                case Format.JSONL:
                    write_impact_jsonl(documents, layout, file)
                case Format.CSV:
                    write_csv(impact_rows(documents, layout), file)
                case _:
                    headings, *rows = impact_rows(documents, layout)
                    print_table(headings, rows, file)

    def _draw(self, rows: Iterable[Sequence[object]], layout: RecordLayout, file: TextIO) -> None:
        """Print the mentions in few columns, so that the table fits an ordinary terminal."""
        own = [attribute.name for attribute in layout.own]

        def brief(values: Sequence[object]) -> Sequence[object]:
            row = dict(zip(layout.columns, values, strict=True))
            kept = (
                f"{heading}: {row[heading]}" for heading in layout.kept.values() if row[heading]
            )
            note = " · ".join([str(row["filename"]), *kept])
            taxon = f"{row['NCBITax'] or ''} {row['taxon'] or ''}".strip()
            context = f"{row['assertion'] or '':<{len('assertion')}} {row['status'] or ''}".strip()
            place = f"{row['off0']}-{row['off1']}"
            return (note, place, row["span"], row["label"], taxon, context, *map(row.get, own))

        headings = ("note", "at", "mention", "label", "taxon", "assertion status", *own)
        print_table(headings, map(brief, rows), file, grouped=True)
