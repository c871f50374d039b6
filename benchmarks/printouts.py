"""Isolates in model-written laboratory printouts, each saved as text, as Word and as HTML."""

import json
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import taxalink
from benchmarks.cohorts import LABELLED_KINDS
from benchmarks.harness import print_table, read_options
from benchmarks.printout_files import save
from taxalink.clinical.cohorts.criteria import HAS_OR_HAD, Taxon, facets, listed, taxa_called, unmet
from taxalink.core.scores import Score
from taxalink.kb import CORE

FORMATS = (".txt", ".docx", ".html")
_SHOWN = {**HAS_OR_HAD, "status": ["present"]}  # a request's history is not the printout's result
_NOT_SCORED = taxalink.Code.of(7742, 33090, 408169)  # vertebrates, plants, and "flora" as a whole


class Row(NamedTuple):
    """What is scored: an organism, its specimen and all its kinds of resistance."""

    taxon: str
    specimen: str | None
    resistance: frozenset[str]


class Scorer:
    def __init__(self, kb: Path | str = CORE) -> None:
        self.pipeline = taxalink.load(kb=kb)

    def read(self, printouts: Iterable[Any], suffix: str) -> list[taxalink.Document]:
        with TemporaryDirectory() as folder:
            for number, printout in enumerate(printouts):
                save(printout["blocks"], Path(folder, f"{number:04}{suffix}"))
            return list(self.pipeline.annotate_notes(folder))

    def rows(self, printout: Any, note: taxalink.Document) -> tuple[set[Row], set[Row]]:
        """Return the true rows, and those that `find` lists under the true names where they fit."""
        gold = set(map(_row, printout["findings"]))
        found = {row for _, row in self._listed(note, gold)}
        return gold, found

    def drugs(self, printout: Any, note: taxalink.Document) -> tuple[set[Any], set[Any]]:
        """Return the true and the found triples of organism, drug and interpretation."""
        findings = printout["findings"]
        gold = {(f["taxon"], *pair) for f in findings for pair in f["susceptibilities"].items()}
        rows = self._listed(note, set(map(_row, findings)))
        return gold, {(row.taxon, *pair) for m, row in rows for pair in m.susceptibilities.items()}

    def _listed(
        self, note: taxalink.Document, gold: set[Row]
    ) -> Iterator[tuple[taxalink.Mention, Row]]:
        kb = self.pipeline.kb
        for mention in listed(note.mentions, None, taxa=False):
            code = mention.code
            if unmet(mention, _SHOWN) or not (code and code.taxids):
                continue
            plain = taxalink.Code(code.taxids)
            if all(map(kb.is_broad, code.taxids)) or kb.is_under(plain, _NOT_SCORED):
                continue
            names = sorted({row.taxon for row in gold})
            name = next((n for n in names if any(t.has(mention) for t in self._taxa(n))), None)
            specimens: Iterable[str | None] = facets(mention)["specimen"] or [None]
            for specimen in specimens:
                row = Row(
                    name or kb.describe(plain),
                    specimen,
                    LABELLED_KINDS.intersection(mention.resistance),
                )
                if name or not any(self._is_vaguer(row, plain, true) for true in gold):
                    yield mention, row

    def _is_vaguer(self, row: Row, code: taxalink.Code, true: Row) -> bool:
        """A genus or an enzyme beside the species that it stands for is neither right nor wrong."""
        kb = self.pipeline.kb
        if kb.describe(code).endswith(" sp."):  # NCBI's stand-in for a genus's unnamed species
            code = kb[kb.describe(code).removesuffix(" sp.")]
        above = true.taxon in kb and kb.is_under(true.taxon, code)
        return above and row.specimen == true.specimen and row.resistance <= true.resistance

    def _taxa(self, name: str) -> list[Taxon]:
        try:
            return taxa_called(self.pipeline.kb, name)
        except taxalink.TaxalinkError:
            return []


def _row(finding: Any) -> Row:
    return Row(finding["taxon"], finding["specimen"], frozenset(finding["resistance"]))


def _f1(pairs: Iterable[tuple[set[Any], set[Any]]]) -> str:
    numbered = list(enumerate(pairs))
    gold, found = ({(n, item) for n, pair in numbered for item in pair[side]} for side in (0, 1))
    return f"{Score.of(gold, found).f1:.3f}"


def load(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    scorer, table = Scorer(read_options(__doc__).kb), []
    for path in sorted(Path(__file__).with_name("lab_reports").glob("*.jsonl")):
        printouts = load(path)
        for suffix in FORMATS:
            pairs = list(zip(printouts, scorer.read(printouts, suffix), strict=True))
            scores = (_f1(each(*pair) for pair in pairs) for each in (scorer.rows, scorer.drugs))
            table.append((path.stem, suffix, *scores))
    print_table(("printouts", "saved as", "isolates", "susceptibilities"), table)
