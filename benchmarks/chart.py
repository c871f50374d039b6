"""What annotating buys: the fast recipe's F1 on valid/, by the number of annotated reports.

A model that the work folder has is not trained again.
"""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import taxalink
from benchmarks.harness import Data, print_table, read_options
from benchmarks.weak import f1
from taxalink.formats.livingner import read_corpus
from taxalink.models.folder import read_stages

_SAMPLES = {0: 1, 5: 3, 50: 2, 200: 1}  # for each number of reports, how many draws of them
_CHART = Path(__file__).parent.parent / "docs" / "gold.svg"


def trained(data: Data, size: int, seed: int) -> Path | None:
    """Return a model trained on a random sample of training/, or None for the rules."""
    if not size:
        return None
    if not (folder := data.work / f"chart-{size}-{seed}").exists():
        gold = random.Random(seed).sample(read_corpus(data.corpus / "training"), size)
        taxalink.train(gold=gold, recipe="fast", output=folder, kb=data.kb)
    return folder


def draw(scores: Mapping[int, Sequence[Sequence[float]]]) -> None:
    """Draw the lowest NER and Norm F1 among the samples of each size."""
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "taxalink"})
    figure = Figure(figsize=(5.5, 3), layout="constrained")
    axes = figure.subplots()
    for task, (name, style) in enumerate((("NER", "o-"), ("Norm", "s--"))):
        lowest = [min(sample[task] for sample in samples) for samples in scores.values()]
        axes.plot([f"{size:,}" for size in scores], lowest, style, label=name)
    axes.set(xlabel="annotated reports", ylabel="lowest F1 on valid/", ylim=(0.92, 0.95))
    axes.legend()
    figure.savefig(_CHART, metadata={"Date": None, "Creator": None})


def main(data: Data) -> None:
    scores, rows = dict[int, list[list[float]]](), []
    for size, samples in _SAMPLES.items():
        for seed in range(samples):
            model = trained(data, size, seed)
            found = f1(data, taxalink.load(model, data.kb).annotate_notes(data.corpus / "valid"))
            scores.setdefault(size, []).append(found)
            rows.append((size, seed, *found, ", ".join(read_stages(model)) if model else ""))
    print_table(("annotated reports", "sample", "NER", "Norm", "stages kept"), rows)
    draw(scores)


if __name__ == "__main__":
    main(read_options(__doc__))
