"""The rules level: its scores, its aggregators under noise, and its speed beside plain skweak."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Data, print_table, python, read_options, scores, taxalink
from taxalink import KnowledgeBase
from taxalink.formats.notes import read_notes
from taxalink.kb import CORE

_PEER, _NOISY = Path(__file__).with_name("skweak_peer.py"), Path(__file__).with_name("noisy.py")


def quality(data: Data) -> None:
    def f1(part: str, command: str, *options: str | Path) -> list[float]:
        output = data.work / "labels.tsv"
        taxalink(command, data.corpus / part, "-o", output, *options)
        found = scores(data.corpus / part, output)
        return [found[task]["overall"]["f1"] for task in ("ner", "norm")]

    print_table(
        ("annotate", "valid/ NER", "valid/ Norm", "training/ NER", "training/ Norm"),
        [
            (name, *f1("valid", "annotate", "--kb", kb), *f1("training", "annotate", "--kb", kb))
            for name, kb in (("core KB", CORE), ("full KB", data.kb))
        ],
    )
    rows = []
    for aggregator in ("hmm", "vote", "union"):
        options = ("--kb", data.kb, "--aggregator", aggregator)
        noisy = f1("valid", "label", *options, "--lfs", _NOISY)
        rows.append((aggregator, f1("valid", "label", *options)[0], noisy[0]))
    print_table(("label, NER F1 on valid/", "built-in functions", "with three noisy ones"), rows)


def typography(data: Data) -> None:
    """valid/ as wards would type it. Each change keeps every offset."""
    plain = str.maketrans("áéíóúüÁÉÍÓÚÜ", "aeiouuAEIOUU")

    def recased(text: str, case: Callable[[str], str]) -> str:
        return "".join(case(letter)[0] for letter in text).translate(plain)

    def wrapped(text: str) -> str:
        return re.sub(r"(?m)(?=.{73})(.{1,72}) ", r"\1\n", text)

    styles: dict[str, Callable[[str], str]] = {
        "lower case, no accents": lambda text: recased(text, str.lower),
        "capitals, no accents": lambda text: recased(text, str.upper),
        "the same, wrapped at 72 columns": lambda text: wrapped(recased(text, str.upper)),
    }
    valid, notes, output = data.corpus / "valid", data.work / "typed.jsonl", data.work / "typed.tsv"
    rows = []
    for name, typed in styles.items():
        records = ({"id": note.name, "text": typed(note.text)} for note in read_notes([valid]))
        notes.write_text("\n".join(map(json.dumps, records)))
        taxalink("annotate", notes, "-o", output, "--kb", data.kb)
        found = scores(valid, output)
        rows.append((name, *(found[task]["overall"]["f1"] for task in ("ner", "norm"))))
    print_table(("valid/ typed in", "NER", "Norm"), rows)


def throughput(data: Data) -> None:
    """The peer gets the core's names alone, which spares it loading millions of NCBI's."""
    core, names = KnowledgeBase(CORE), data.work / "names.json"
    by_topic: dict[str, set[str]] = {}
    for name in core.lexicon():
        by_topic.setdefault(name.kind.name, set()).update(
            [name.text, *core.grammar.keys(name.text)]
        )
    ncbi = "SELECT text FROM names JOIN kinds ON kind = kinds.id WHERE source = 'ncbi'"
    by_topic["ncbi"] = {text for (text,) in core.database.run(ncbi)}
    names.write_text(json.dumps({topic: sorted(texts) for topic, texts in by_topic.items()}))
    notes = data.corpus / "background" / "text-files"
    ours = taxalink("label", notes, "-o", data.work / "weak.tsv", "--kb", data.kb)
    theirs = python(_PEER, names, notes, data.work / "plain.tsv")
    print_table(
        ("label over background/", "CPU seconds", "peak MB", "times as fast"),
        [
            (
                name,
                round(run.cpu_seconds),
                round(run.megabytes),
                f"{theirs.cpu_seconds / run.cpu_seconds:.1f}",
            )
            for name, run in (("taxalink", ours), ("plain skweak", theirs))
        ],
    )


if __name__ == "__main__":
    arguments = read_options(__doc__)
    for measure in (quality, typography, throughput):
        measure(arguments)
