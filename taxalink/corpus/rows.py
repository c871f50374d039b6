"""A mention as a row of CSV, Parquet or Spark: LivingNER's columns, and what is known beside."""

from collections.abc import Callable, Iterable, Iterator

from taxalink.corpus.code import NO_CODE, Code
from taxalink.corpus.submission import Entry

COLUMNS = {
    **{"filename": str, "mark": str, "label": str, "off0": int, "off1": int, "span": str},
    **{"NCBITax": str, "taxon": str, "assertion": str, "impact": str},
    **{"probability": float, "confidence": float},
}


def rows_of(
    entries: Iterable[Entry], describe: Callable[[Code], str]
) -> Iterator[tuple[object, ...]]:
    for entry in entries:
        m, code = entry.mention, entry.mention.code or NO_CODE
        yield (
            *(entry.filename, entry.mark, m.label.value, m.start, m.end, m.text),
            *(str(code), describe(code), m.assertion and m.assertion.value, "+".join(m.impact)),
            *(None if p is None else round(p, 4) for p in (m.probability, m.confidence)),
        )
