"""A user's mapping from codes to the concept ids of their OMOP vocabulary."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from taxalink.core import Code, Mention
from taxalink.errors import TaxalinkError
from taxalink.files import require
from taxalink.formats.table import Row, read_table, whole_number

NO_CONCEPT = 0
_LARGEST = 2**31 - 1
_HEADINGS = {
    "taxid": ("taxid", "code", "source_code", "NCBITax", "ncbi_taxid", "taxon_id", "ncbi_id"),
    "conceptid": ("target_concept_id", "concept_id", "note_nlp_concept_id", "omop_concept_id"),
}
_PREFIX = re.compile(r"(?i)^(NCBITaxon[:_]|(NCBI:)?txid)")


class Concepts:
    def __init__(self, path: Path, current: Callable[[Code], Code]) -> None:
        """`current` follows merged ids, so that a mapping holds on any year's tree."""
        self._current = cache(current)
        self._mapped: dict[tuple[Code, str], tuple[int, int]] = {}
        rows = [r for r in read_table(require(path), _HEADINGS).rows if not r["invalid_reason"]]
        if len({row["source_vocabulary_id"] for row in rows}) > 1:
            raise TaxalinkError(
                f"{path}: this maps several source vocabularies. Keep the rows of NCBI Taxonomy."
            )
        written: dict[tuple[Code, str], int] = {}
        for row in rows:
            if not (concept := _concept(row, "concept_id")):
                continue
            code, label = _code(row), row["label"].upper()
            if written.setdefault((code, label), concept) != concept:
                raise row.error(f"{code} has another concept on an earlier line. Keep one.")
            key = (self._current(code), label)
            if key[0] == code or key not in self._mapped:  # a current id goes before a merged one
                self._mapped[key] = concept, _concept(row, "source_concept_id")
        if not self._mapped:
            raise TaxalinkError(f"{path}: no row has a concept id. Fill in that column.")

    def of(self, mention: Mention) -> tuple[int, int]:
        """Its standard and source concept: those of its code, or else of an `|H` code's parent."""
        code = mention.code and self._current(mention.code)
        codes = (code, replace(code, narrower=False)) if code else ()
        keys = ((each, label) for each in codes for label in (mention.label.upper(), ""))
        return next(filter(None, map(self._mapped.get, keys)), (NO_CONCEPT, NO_CONCEPT))


def _code(row: Row) -> Code:
    text = _PREFIX.sub("", row["taxid"])
    if not Code.is_valid(text := str(whole_number(text) or text)):
        raise row.error("the taxid is not one like 562, nor a code like 1280|H. Correct it.")
    return Code.parse(text)


def _concept(row: Row, column: str) -> int:
    if (number := whole_number(row[column] or "0")) is None or number > _LARGEST:
        raise row.error(f"the {column} is not a whole number up to {_LARGEST}. Correct it.")
    return number
