"""What annotating buys: NER F1 on valid/ by the number of gold reports, on short schedules."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Data, print_table, read_options, scores, taxalink
from taxalink import KnowledgeBase
from taxalink.formats.brat import write_brat
from taxalink.formats.livingner import read_corpus
from taxalink.formats.record import RecordLayout
from taxalink.models.recipe import load_recipe

_SIZES = (0, 50, 1000)
_RECIPE = replace(load_recipe("fast"), max_notes=1500).as_toml()
_CHART = Path(__file__).parent.parent / "docs" / "gold.svg"


def f1(data: Data, size: int, *, weak: bool) -> float:
    folder = data.work / f"chart-{size}{'-weak' * weak}"
    options: list[str | Path] = ["--texts", data.corpus / "background"] if weak else []
    options += ["--gold", sample(data, size)] if size else []
    if options and not folder.exists():
        (recipe := data.work / "short.toml").write_text(_RECIPE)
        taxalink(
            "train", "-o", folder, "--only", "ner", "--recipe", recipe, "--kb", data.kb, *options
        )
    valid, output = data.corpus / "valid", folder.with_suffix(".tsv")
    model = ("--model", folder) if options else ()
    taxalink("annotate", valid, "-o", output, "--kb", data.kb, *model)
    return float(scores(valid, output)["ner"]["overall"]["f1"])


def sample(data: Data, size: int) -> Path:
    notes = read_corpus(data.corpus / "training")
    if size == len(notes):
        return data.corpus / "training"
    shutil.rmtree(folder := data.work / f"gold-{size}", ignore_errors=True)
    chosen = random.Random(0).sample(notes, size)
    write_brat(chosen, RecordLayout(), KnowledgeBase(data.kb).describe, folder)
    return folder


def draw(lines: dict[str, list[float]]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "taxalink"})
    figure = Figure(figsize=(5.5, 3), layout="constrained")
    axes = figure.subplots()
    for (name, values), style in zip(lines.items(), ("o-", "s--"), strict=True):
        axes.plot([f"{size:,}" for size in _SIZES], values, style, label=name)
    axes.set(xlabel="annotated reports", ylabel="NER F1 on valid/", ylim=(0.93, 0.95))
    axes.legend()
    figure.savefig(_CHART, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    arguments = read_options(__doc__)
    found = {
        name: [f1(arguments, size, weak=weak) for size in _SIZES]
        for name, weak in (("with weak labels", True), ("without", False))
    }
    print_table(("gold reports", *map(str, _SIZES)), [(name, *row) for name, row in found.items()])
    draw(found)
