"""Trained models from raw text on valid/: their scores, and their speed beside the sinai recipe.

A model that the work folder has is not trained again, so a run can be broken off.
"""

import json
import random
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from benchmarks.harness import Data, print_table, read_options, scores, taxalink
from taxalink import load
from taxalink.core.tokens import Tokens
from taxalink.formats.notes import read_notes
from taxalink.models.folder import read_stages

_PEER_ENCODER = "FacebookAI/xlm-roberta-base"
_TIMED_NOTES, _WARMING_NOTES = 100, 300
_COLUMNS = {
    "NER P": ("ner", "overall", "precision"),
    "NER R": ("ner", "overall", "recall"),
    "NER F1": ("ner", "overall", "f1"),
    "NER F1, SPECIES": ("ner", "SPECIES", "f1"),
    "NER F1, HUMAN": ("ner", "HUMAN", "f1"),
    "Norm F1": ("norm", "overall", "f1"),
}


def train(data: Data) -> dict[str, Path]:
    given = ("--texts", data.corpus / "background", "--gold", data.corpus / "training")
    models = {}
    for recipe in ("default", "fast", "accurate"):
        if not (folder := data.work / recipe).exists():
            run = taxalink("train", "-o", folder, *given, "--recipe", recipe, "--kb", data.kb)
            print(f"{recipe} took {run.cpu_seconds / 60:.0f} CPU minutes\n")
        print(f"{recipe} kept these stages: {', '.join(read_stages(folder))}\n")
        models[f"{recipe}, gold"] = folder
    return models


def quality(data: Data, models: dict[str, Path]) -> None:
    valid, rows = data.corpus / "valid", []
    for name, folder in {"rules": None, **models}.items():
        output = data.work / f"{folder.name if folder else name}.tsv"
        options = ("--model", folder) if folder else ()
        run = taxalink("annotate", valid, "-o", output, "--kb", data.kb, *options)
        found = scores(valid, output)
        figures = (found[task][part][measure] for task, part, measure in _COLUMNS.values())
        rows.append((name, *figures, round(run.megabytes)))
    print_table(("model", *_COLUMNS, "peak MB"), rows)
    rows = []
    for name, folder in models.items():
        report, against = data.work / "paired.json", ("--against", data.work / "rules.tsv")
        taxalink(
            "evaluate", valid, data.work / f"{folder.name}.tsv", *against, "--json", stdout=report
        )
        rows.append((name, *json.loads(report.read_text())["f1_minus_other"]["ner"].values()))
    print_table(("NER F1 minus the rules'", "difference", "95% from", "to", "p"), rows)


def speed(data: Data, models: dict[str, Path]) -> None:
    """Each is timed in a process of its own, so that none finds another's caches filled."""
    spent = {}
    for name, folder in {"sinai as published, tagging alone": None, **models}.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            spent[name] = process.submit(_seconds, data, folder).result()
    theirs = next(iter(spent.values()))
    print_table(
        (f"{_TIMED_NOTES} reports", "seconds", "times as fast"),
        [(name, f"{took:.2f}", f"{theirs / took:.1f}") for name, took in spent.items()],
    )


def _seconds(data: Data, folder: Path | None) -> float:
    """Of a model or else the peer, once other reports have made it load all that it loads late."""
    annotate = load(folder, data.kb).annotate if folder else _peer()
    for note in islice(read_notes([data.corpus / "training"]), _WARMING_NOTES if folder else 2):
        annotate(note.text)
    texts = [note.text for note in read_notes([data.corpus / "valid"])]
    texts = random.Random(0).sample(texts, _TIMED_NOTES)
    start = time.perf_counter()
    for text in texts:
        annotate(text)
    return time.perf_counter() - start


def _peer() -> Callable[[str], object]:
    """Its head is untrained, which does not change its speed."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(_PEER_ENCODER)
    network = transformers.AutoModelForTokenClassification.from_pretrained(_PEER_ENCODER)

    def peer(text: str) -> None:
        tokens = Tokens(text)
        sentences = [text[tokens.starts[s[0]] : tokens.ends[s[-1]]] for s in tokens.sentences()]
        sentences.sort(key=len)  # so that little of a batch is padding
        for at in range(0, len(sentences), 4):
            batch = tokenizer(
                sentences[at : at + 4], padding=True, truncation=True, return_tensors="pt"
            )
            with torch.inference_mode():
                network(**batch)

    return peer


if __name__ == "__main__":
    arguments = read_options(__doc__)
    trained = train(arguments)
    quality(arguments, trained)
    speed(arguments, trained)
