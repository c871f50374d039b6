"""The rules on LivingNER's reports in four other languages, and on LINNAEUS's English papers."""

import argparse
import sys
import tarfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import Data, print_table, read_options, scores, taxalink
from taxalink import KnowledgeBase
from taxalink.core import HOMO_SAPIENS, Code
from taxalink.evaluation.scores import Score
from taxalink.kb import CORE

_LANGUAGES = ("en", "ca", "gl", "pt")
_PARTS = ("valid", "training")
_PLACE = ("filename", "off0", "off1")


def reports(data: Data, corpora: Path, parts: Sequence[str]) -> None:
    """With the core KB, and no language given."""

    def f1(folder: Path) -> list[float]:
        taxalink("annotate", folder, "-o", output := data.work / "translated.tsv", "--kb", CORE)
        found = scores(folder, output)
        return [found[task]["overall"]["f1"] for task in ("ner", "norm")]

    print_table(
        ("reports in", *(f"{part}/ {task}" for part in parts for task in ("NER", "Norm"))),
        [
            (code, *(cell for part in parts for cell in f1(corpora / "translations" / code / part)))
            for code in _LANGUAGES
        ],
    )


def papers(data: Data, corpora: Path, parts: Sequence[str]) -> None:
    """With the full KB. People are left out, and so are predictions above the rank of species."""
    kb, rows = KnowledgeBase(data.kb), []

    def is_species(code: Code) -> bool:
        lineages = (kb.lineage(taxid) if kb.find(taxid) else () for taxid in code.taxids)
        ranks = [{taxon.rank for taxon in lineage} for lineage in lineages]
        return bool(ranks) and all("species" in each for each in ranks)

    for part in parts:
        folder, output = corpora / "linnaeus" / part, data.work / "papers.tsv"
        taxalink("annotate", folder, "-o", output, "--kb", data.kb, "--language", "en")
        gold = _not_people(folder / "subtask2-Norm" / "mentions.tsv")
        found = {place for place, code in _not_people(output).items() if is_species(code)}
        score = Score.of(gold.keys(), found)
        rows.append((f"{part}/", score.precision, score.recall, score.f1))
    print_table(("LINNAEUS, species only", "precision", "recall", "NER"), rows)


def _not_people(path: Path) -> dict[tuple[str, ...], Code]:
    """A submission's codes, by file and offsets."""
    headings, *lines = (line.split("\t") for line in path.read_text("utf-8").split("\n") if line)
    rows = (dict(zip(headings, line, strict=True)) for line in lines)
    codes = {
        tuple(row[name] for name in _PLACE): Code.parse(row.get("code") or row["NCBITax"])
        for row in rows
    }
    return {place: code for place, code in codes.items() if code != HOMO_SAPIENS}


def _unpacked(source: Path, work: Path) -> Path:
    if source.is_file():
        with tarfile.open(source) as archive:
            archive.extractall(source := work / "other-corpora", filter="data")
    if not all((source / name).is_dir() for name in ("translations", "linnaeus")):
        sys.exit(f"{source}: it does not hold translations/ and linnaeus/.")
    return source


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("--other-corpora", type=Path, required=True, help="folder or tar")
    parser.add_argument("--part", choices=_PARTS, help="score this part alone")
    own, sys.argv[1:] = parser.parse_known_args()
    arguments = read_options(__doc__)
    unpacked = _unpacked(own.other_corpora.resolve(), arguments.work)
    for measure in (reports, papers):
        measure(arguments, unpacked, [own.part] if own.part else _PARTS)
