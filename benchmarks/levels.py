"""From the dump and the raw reports to scores on valid/, for the rules, weak and gold levels.

It runs the same commands that a user would, and prints a Markdown table. The weak level reads
background/ and no annotation. valid/ is only ever annotated and scored.
"""

import argparse
import json
import subprocess
import sys
import tarfile
from pathlib import Path

from taxalink.kb import CORE

_COLUMNS = {
    "NER P": ("ner", "overall", "precision"),
    "NER R": ("ner", "overall", "recall"),
    "NER F1": ("ner", "overall", "f1"),
    "NER F1, SPECIES": ("ner", "SPECIES", "f1"),
    "NER F1, HUMAN": ("ner", "HUMAN", "f1"),
    "Norm F1": ("norm", "overall", "f1"),
    "Norm F1, SPECIES": ("norm", "SPECIES", "f1"),
}


def taxalink(*arguments: str | Path) -> str:
    print("+ taxalink", *arguments, file=sys.stderr)
    done = subprocess.run(
        [sys.executable, "-m", "taxalink", *arguments], stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def corpus_folder(source: Path, work: Path) -> Path:
    """The folder that holds training/, valid/ and background/."""
    if source.is_file():
        with tarfile.open(source) as archive:
            archive.extractall(work / "corpus", filter="data")
        source = work / "corpus"
    for folder in (source, *sorted(source.glob("*/"))):
        if all((folder / part).is_dir() for part in ("training", "valid", "background")):
            return folder
    sys.exit(f"{source}: it does not hold training/, valid/ and background/.")


def row(level: str, valid: Path, output: Path, *options: str | Path) -> str:
    taxalink("annotate", valid / "text-files", "-o", output, *options)
    scores = json.loads(taxalink("evaluate", valid, output, "--json"))
    figures = [scores[task][part][measure] for task, part, measure in _COLUMNS.values()]
    line = f"| {level} | " + " | ".join(f"{figure:.4f}" for figure in figures) + " |"
    print(line, file=sys.stderr)
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--taxdump", type=Path, required=True, help="NCBI's dump")
    parser.add_argument("--corpus", type=Path, required=True, help="LivingNER: folder or tar")
    parser.add_argument("--work", type=Path, required=True, help="for the KB, models and output")
    parser.add_argument("--recipe", default="default")
    options = parser.parse_args()
    work: Path = options.work
    work.mkdir(parents=True, exist_ok=True)
    corpus = corpus_folder(options.corpus, work)
    valid, kb = corpus / "valid", work / "kb.sqlite"

    taxalink("kb", "build", "--taxdump", options.taxdump, "--kb", kb)
    rows = [
        row("rules, core KB", valid, work / "core.tsv", "--kb", CORE),
        row("rules, full KB", valid, work / "rules.tsv", "--kb", kb),
    ]
    common = ("--texts", corpus / "background", "--kb", kb, "--recipe", options.recipe)
    for level, labels in (("weak", ()), ("gold", ("--gold", corpus / "training"))):
        taxalink("train", "-o", work / level, *common, *labels)
        rows.append(row(level, valid, work / f"{level}.tsv", "--kb", kb, "--model", work / level))

    headings = ["level", *_COLUMNS]
    print("| " + " | ".join(headings) + " |", "|---" * len(headings) + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
