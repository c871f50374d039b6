"""A user's mapping from codes to the concept ids of their OMOP vocabulary."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from taxalink.core import Code, Label, Mention, Resistance
from taxalink.core.tokens import name_key
from taxalink.formats.table import Row, read_table, whole_number
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import require

log = logging.getLogger(__name__)

NO_CONCEPT = 0
_LARGEST = 2**31 - 1
_HEADINGS = {
    "taxid": ("taxid", "code", "source_code", "NCBITax", "ncbi_taxid", "taxon_id", "ncbi_id"),
    "conceptid": ("target_concept_id", "concept_id", "note_nlp_concept_id", "omop_concept_id"),
}
_PREFIX = re.compile(r"(?i)^(NCBITaxon[:_]|(NCBI:)?txid)")
_TERM = re.compile(r"[A-Za-z]+:\S+")
_MRSA = Code.parse("1280|H")


class _Meaning(NamedTuple):
    """The conditions that a row sets on the mentions of its code. An empty field sets none."""

    mention: str = ""
    enzyme: str = ""
    resistance: str = ""
    susceptible: str = ""

    @classmethod
    def of(cls, row: Row) -> Self:
        kinds = [row[column].lower() for column in ("resistance", "susceptible")]
        if not set(kinds) <= {"", *Resistance}:
            raise row.error(f"a resistance is one of: {', '.join(Resistance)}. Correct it.")
        return cls(name_key(row["mention"]), name_key(row["enzyme"]), *kinds)

    def fits(self, mention: Mention) -> bool:
        # A row for KPC is for KPC-3 too.
        enzymes = (f"{name_key(enzyme)} " for enzyme in mention.enzymes)
        return (
            self.mention in ("", name_key(mention.text))
            and (not self.enzyme or any(each.startswith(f"{self.enzyme} ") for each in enzymes))
            and self.resistance in ("", *mention.resistance)
            and self.susceptible in ("", *mention.susceptible)
        )


class Concepts:
    def __init__(self, path: Path, current: Callable[[Code], Code]) -> None:
        """Read the mapping. `current` follows merged ids, so that it holds on any year's tree."""
        self._current = cache(current)
        self._mapped: dict[tuple[Code, str], dict[_Meaning, tuple[int, int]]] = {}
        rows = [r for r in read_table(require(path), _HEADINGS).rows if not r["invalid_reason"]]
        if len({row["source_vocabulary_id"] for row in rows if not row["label"]}) > 1:
            raise TaxalinkError(
                f"{path}: this maps several source vocabularies. Keep the rows of NCBI Taxonomy, "
                "or give the others their label in a column 'label'."
            )
        written: dict[tuple[Code, str, _Meaning], int] = {}
        for row in rows:
            if not (concept := _concept(row, "concept_id")):
                continue
            code, label, stated = _code(row), row["label"].upper(), _Meaning.of(row)
            if written.setdefault((code, label, stated), concept) != concept:
                raise row.error(f"{code} has another concept on an earlier line. Keep one.")
            meaning = _unstated(row, code) if code.narrower and not any(stated) else stated
            if meaning is None:
                continue
            known = self._mapped.setdefault((self._current(code), label), {})
            if self._current(code) == code or meaning not in known:  # a current id goes first
                known[meaning] = concept, _concept(row, "source_concept_id")
        if not written:
            raise TaxalinkError(f"{path}: no row has a concept id. Fill in that column.")

    def of(self, mention: Mention) -> tuple[int, int]:
        """Return the standard and source concepts of the narrowest row that fits a mention.

        A mention with an `|H` code that no row fits takes those of its parent.
        """
        code = mention.code
        if code and code.term:  # which a mapping has under its label, or under none
            known = (_read_code(code.term, label) for label in (mention.label, ""))
            code = next(
                (c for c in known if (c, mention.label if c.taxids else c.label) in self._mapped),
                None,
            )
        code = code and self._current(code)
        for each in (code, replace(code, narrower=False)) if code else ():
            for label in (mention.label.upper(), ""):
                rows = self._mapped.get((each, label), {})
                if fitting := [meaning for meaning in rows if meaning.fits(mention)]:
                    return rows[max(fitting, key=lambda meaning: list(map(len, meaning)))]
        return NO_CONCEPT, NO_CONCEPT


def _unstated(row: Row, code: Code) -> _Meaning | None:
    """Return the meaning of a row that gives only an `|H` code, or None if that is ambiguous.

    Such a code stands for everything that NCBI lacks under a taxon, so it is not one concept.
    """
    advice = "Say which in a column 'resistance', 'susceptible', 'enzyme' or 'mention'."
    if code == _MRSA:
        log.warning(
            "%s: %s has several meanings, and is taken as MRSA. %s", row.place, code, advice
        )
        return _Meaning(resistance=Resistance.METHICILLIN)
    log.warning("%s: %s has several meanings, so this row is not used. %s", row.place, code, advice)
    return None


def _code(row: Row) -> Code:
    text = _PREFIX.sub("", row["taxid"])
    text, label = (
        text if text.startswith("0") else str(whole_number(text) or text),
        row["label"].upper(),
    )
    if not (Code.is_valid(text) or (label and Label(label).is_own) or _TERM.fullmatch(text)):
        raise row.error("the taxid is not one like 562, nor a code like 1280|H. Correct it.")
    return _read_code(text, label)


def _read_code(text: str, label: str) -> Code:
    if label and Label(label).is_own:
        return Label(label).read_code(text)
    return Code.parse(text) if Code.is_valid(text) else Code.of_term("", text)


def _concept(row: Row, column: str) -> int:
    if (number := whole_number(row[column] or "0")) is None or number > _LARGEST:
        raise row.error(f"the {column} is not a whole number up to {_LARGEST}. Correct it.")
    return number
