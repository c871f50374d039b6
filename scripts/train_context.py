"""Remake the bundled context model from the labels in data/context/. See docs/context.md."""

import argparse
import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import taxalink
from benchmarks.context_labels import (
    DATA,
    Labelled,
    by_offset,
    is_held_out,
    labelled,
    negex,
    written,
)
from scripts.short_notes import bare_lists, sentences
from taxalink.clinical.attributes import readings
from taxalink.clinical.context.model import BUNDLED, ContextModel
from taxalink.clinical.context.training import Example, Schedule, calibrated, fit, table_of
from taxalink.kb import CORE

_TEMPERATURES = np.arange(0.8, 3.01, 0.05)
_CUT_UP = 0.4  # the share of the notes that also give short ones
_SHORT = 200  # characters


def notes(corpus: Path, translations: Path, negex_kit: Path) -> Iterator[Labelled]:
    labels = DATA / "labels"
    documents = [
        *by_offset(labels / "background.tsv", corpus / "background", "es"),
        *by_offset(labels / "training.tsv", corpus / "training", "es"),
        *by_offset(labels / "training-en.tsv", translations / "en" / "training", "en"),
        *by_offset(labels / "training-ca.tsv", translations / "ca" / "training", "ca"),
        *written(),
        *negex(negex_kit),
    ]
    pipelines = {code: taxalink.load(kb=CORE, language=code) for code in ("es", "en", "ca")}
    rng = random.Random(0)
    for document in documents:
        yield (whole := labelled(document, pipeline := pipelines[str(document.language)]))
        if rng.random() < _CUT_UP:
            yield from bare_lists(whole, pipeline)
            yield from sentences(whole, pipeline) if len(document.text) > _SHORT else ()


def examples(each: Labelled) -> Iterator[Example]:
    for reading in readings(each.note, each.mentions):
        for mention, features in reading.features().items():
            if answer := each.answers.get(mention):
                target = table_of(str(answer.assertion), str(answer.status))
                yield Example(each.note.document.name, features, target)


def temperature(model: ContextModel, held_out: Sequence[Example]) -> float:
    """Return the temperature at which the held-out labels are likeliest."""

    def loss(tried: float) -> float:
        tables = calibrated(model, tried).probabilities(e.features for e in held_out)
        return -float(np.log((tables * [e.target for e in held_out]).sum(axis=(1, 2))).sum())

    return float(min(_TEMPERATURES, key=loss))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="It holds training/ and background/.")
    parser.add_argument("translations", type=Path, help="It holds en/training and ca/training.")
    parser.add_argument("negex", type=Path, help="NegEx's test kit, as TSV.")
    parser.add_argument("--trial", type=Path, help="Write here the model that held a fifth out.")
    options = parser.parse_args()
    read = notes(options.corpus, options.translations, options.negex)
    whole = [example for each in read for example in examples(each)]
    trial = fit([example for example in whole if not is_held_out(example.note)], Schedule())
    best = temperature(trial, [example for example in whole if is_held_out(example.note)])
    if options.trial:
        calibrated(trial, best).save(options.trial)
    calibrated(fit(whole, Schedule()), best).save(BUNDLED)
    print(f"Wrote {BUNDLED} from {len(whole)} mentions, at a temperature of {best:.2f}.")
