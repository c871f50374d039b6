"""Fitting the ranker."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from taxalink.corpus import Code, Document, Label, Mention
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.labeling.function import LabelingFunction, collect_votes
from taxalink.labeling.note import Note
from taxalink.linker.annotations import Annotations
from taxalink.linker.candidates import Candidates, Evidence
from taxalink.linker.ranker import BIAS, Ranker
from taxalink.terminal import progress

_Choice = tuple[dict[Code, Evidence], Code | None]
"""A mention's candidates, and its right code."""


def fit_ranker(
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: KnowledgeBase,
    functions: Sequence[LabelingFunction],
    seed: int,
) -> Ranker:
    """From the default weights to the weak labels, and from there to the gold."""
    annotations = Annotations.of(gold)
    ranker = _refit(Ranker(), list(_weak_choices(weak, kb, functions, random.Random(seed))))
    ranker = _refit(ranker, list(_gold_choices(gold, kb, functions, annotations)))
    return replace(ranker, annotations=annotations)


def _weak_choices(
    documents: Sequence[Document],
    kb: KnowledgeBase,
    functions: Sequence[LabelingFunction],
    rng: random.Random,
) -> Iterator[_Choice]:
    """Each name once as it is and once misspelt: alone, the first teaches only to follow votes."""
    seen: set[str] = set()
    for document in progress(documents, "Candidates for weak labels"):
        fresh = {key: m for key, m in _species(document) if key not in seen}
        if fresh:
            seen.update(fresh)
            candidates = _candidates(document, kb, functions, Annotations())
            for key, mention in fresh.items():
                yield candidates.of(mention, key), mention.code
                slip = rng.randrange(len(key))
                yield candidates.guessed(mention, key[:slip] + key[slip + 1 :]), mention.code


def _gold_choices(
    documents: Sequence[Document],
    kb: KnowledgeBase,
    functions: Sequence[LabelingFunction],
    annotations: Annotations,
) -> Iterator[_Choice]:
    for document in progress(documents, "Candidates for gold labels"):
        # With a note's own annotations in view, the ranker would learn only to look them up.
        candidates = _candidates(document, kb, functions, annotations.without(document))
        for key, mention in dict(_species(document)).items():
            yield candidates.of(mention, key), mention.code


def _species(document: Document) -> list[tuple[str, Mention]]:
    coded = (m for m in document.mentions if m.label == Label.SPECIES and m.code)
    return [(key, mention) for mention in coded if (key := name_key(mention.text))]


def _candidates(
    document: Document,
    kb: KnowledgeBase,
    functions: Sequence[LabelingFunction],
    annotations: Annotations,
) -> Candidates:
    note = Note(document, kb)
    return Candidates(note, collect_votes(note, functions), annotations)


def _refit(prior: Ranker, choices: list[_Choice]) -> Ranker:
    """Correct the prior's weights, so that what the examples never show keeps its weight."""
    examples = [(e, code == right) for found, right in choices for code, e in found.items()]
    if len({is_right for _, is_right in examples}) < 2:
        return prior
    features = sorted(prior.weights)
    values = np.array([[(e | {BIAS: 1.0}).get(f, 0.0) for f in features] for e, _ in examples])
    start = np.array([prior.weights[feature] for feature in features])
    # scikit-learn has no offset. The prior's score goes in as a column, stretched so that the
    # penalty leaves it free, while the other columns' corrections are pulled towards zero.
    stretch = 10.0
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(np.column_stack([stretch * values @ start, values]), [r for _, r in examples])
    trust, *corrections = model.coef_[0]
    if trust <= 0:  # too few examples to overturn the prior
        return prior
    fitted = stretch * trust * start + corrections
    return Ranker({f: round(float(w), 4) for f, w in zip(features, fitted, strict=True)})
