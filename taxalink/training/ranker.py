"""Fitting the ranker."""

import random
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from taxalink.core import NO_CODE, Code, Document, Label, Mention
from taxalink.core.document import by_language
from taxalink.core.tokens import name_key
from taxalink.labeling.function_set import FunctionSet
from taxalink.linker.annotations import Annotations, GoldLookup, coded_organisms
from taxalink.linker.generators import Evidence
from taxalink.linker.meaning import Nearest, has_meaning
from taxalink.linker.mention_context import MentionContext
from taxalink.linker.note_context import NoteContext
from taxalink.linker.ranker import Ranker, log_odds
from taxalink.names import Resolver
from taxalink.progress import progress
from taxalink.training.logistic import corrected

_MOST_WEAK_NAMES = 3000
_MOST_NEGATIVES = 600
_WORD = re.compile(r"[^\W\d_]{5,}")
_FEWEST_TO_CALIBRATE = 10  # wrong links, and right ones
_REGULARISATION = 10.0
_REAL_WORD = {
    "respelt_loosely",
    "respelt_real_word",
    "respelt_any_word",
    "respelt_drug_or_surname",
    "ncbi_everyday",
}
# Fixed while fitting to weak labels, which come from the votes and names and so cannot rate them.
_KNOWN = (
    *("bias", "annotated", "annotated_often", "not_annotated", "code_annotated", "users_own"),
    *("voted", "voted_and_named", "voted_narrower", "outvoted"),
    *("named", "likeliest_homonym", "in_lexicon", "ncbi_everyday"),
    *("after_title", "may_be_surname"),
)


class Choice(NamedTuple):
    found: dict[Code, Evidence]
    right: Code


def fit_ranker(
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: Resolver,
    functions: FunctionSet,
    seed: int,
    by_meaning: Nearest | None = None,
) -> Ranker:
    """Fit the default weights to the weak labels, and then to the gold."""
    priors = Counter(c for note in weak for c in {code for _, _, code in coded_organisms(note)})
    ranker = Ranker(annotations=Annotations.of(gold), priors=priors, by_meaning=by_meaning)
    rng = random.Random(seed)
    # Words are taken out of their notes, so all are from one language, and are read in it.
    packs = [n for n in [*weak, *gold] if kb.in_language(n.language).language.has_pack]
    main, notes = max(by_language(packs).items(), key=lambda each: len(each[1]), default=(None, []))
    alone, weak = kb.in_language(main), [note for note in weak if note.language == main]
    negatives = list(_negatives(ranker, notes, alone, functions, rng))
    # Misspellings say nothing of how far to trust a meaning.
    guesses = list(_weak_choices(replace(ranker, by_meaning=None), weak, alone, functions, rng))
    choices = list(gold_choices(ranker, gold, kb, functions))
    by_gold = choices + list(_hidden_choices(ranker, gold, kb, functions))
    ranker = _refit(_refit(ranker, guesses, _KNOWN), by_gold)
    # Negatives update only the features that set them apart, or every guess would score lower.
    ranker = _refit(ranker, (by_gold or guesses) + negatives, ranker.weights.keys() - _REAL_WORD)
    return _calibrated(ranker, choices)


def gold_choices(
    ranker: Ranker, documents: Sequence[Document], kb: Resolver, functions: FunctionSet
) -> Iterator[Choice]:
    for document in progress(documents, "Candidates for gold labels"):
        # With a note's own annotations in view, the ranker would learn only to look them up.
        note, votes = functions.vote(document, kb)
        lookup = GoldLookup(ranker.annotations, note.kb, Annotations.of([document]))
        context = NoteContext(note, votes, lookup)
        for mention, code in {key: (m, c) for key, m, c in coded_organisms(document)}.values():
            yield Choice(ranker.candidates(MentionContext(context, mention)), code)


def _hidden_choices(
    ranker: Ranker, documents: Sequence[Document], kb: Resolver, functions: FunctionSet
) -> Iterator[Choice]:
    """Vernacular names that one note has, as if the lexicon lacked them, as it will lack others."""
    for document in progress(documents, "Candidates for hidden names"):
        own = kb.in_language(document.language)
        lookup = GoldLookup(ranker.annotations, own, Annotations.of([document]))
        rare = {
            key: (mention, code)
            for key, mention, code in coded_organisms(document)
            if (found := own.named(key)) and not lookup.codes(key)
            if all(name.in_lexicon and has_meaning(name) for name in found)
        }
        if rare:
            context = NoteContext(*functions.vote(document, kb), lookup)
            for mention, code in rare.values():
                hidden = MentionContext(context, mention, approximate=True)
                yield Choice(ranker.candidates(hidden), code)


def _weak_choices(
    ranker: Ranker,
    documents: Sequence[Document],
    kb: Resolver,
    functions: FunctionSet,
    rng: random.Random,
) -> Iterator[Choice]:
    """Examples of names misspelt or hidden from the KB. Intact ones only teach to copy votes."""
    examples = {key: (m, code) for note in documents for key, m, code in coded_organisms(note)}
    chosen = rng.sample(sorted(examples), min(len(examples), _MOST_WEAK_NAMES))
    for key in progress(chosen, "Candidates for weak labels"):
        mention, code = examples[key]
        texts = [mention.text] if " " in key else []
        if len(key) > 5:
            at = rng.choice([i for i, c in enumerate(mention.text) if c.isalnum()])
            texts.append(mention.text[:at] + mention.text[at + 1 :])
        for text in texts:
            yield Choice(ranker.candidates(_alone(text, kb, functions, approximate=True)), code)


def _negatives(
    ranker: Ranker,
    documents: Sequence[Document],
    kb: Resolver,
    functions: FunctionSet,
    rng: random.Random,
) -> Iterator[Choice]:
    """Examples with no code: words outside every mention, and non-words spliced from two."""
    words = {word for note in documents for word in _WORD.findall(note.text)}
    named = {w for note in documents for m in note.mentions for w in name_key(m.text).split()}
    real = sorted(w for w in words if kb.grammar.frequency(w) and name_key(w) not in named)
    real = rng.sample(real, min(len(real), _MOST_NEGATIVES))
    invented = [one[:4] + other[-4:].lower() for one, other in pairwise(real)]
    for word in progress(real + invented, "Candidates for other words"):
        if not any(name.in_lexicon for name in kb.named(name_key(word))):
            yield Choice(ranker.candidates(_alone(word, kb, functions)), NO_CODE)


def _alone(
    text: str, kb: Resolver, functions: FunctionSet, *, approximate: bool = False
) -> MentionContext:
    context = NoteContext(*functions.vote(Document("", text), kb), GoldLookup(Annotations(), kb))
    return MentionContext(context, Mention(0, len(text), Label.SPECIES, text), approximate)


def _refit(prior: Ranker, choices: list[Choice], fixed: Collection[str] = ()) -> Ranker:
    """Refit from the prior's weights. A feature that no example has keeps its weight.

    Training is pairwise: the right candidate against each other one, and against no code.
    The `fixed` features keep their weights.
    """
    features = sorted(prior.weights)
    rows = []
    for found, right in choices:
        vectors = {code: np.array([e.get(f, 0.0) for f in features]) for code, e in found.items()}
        if right in vectors:
            winner = vectors.pop(right)
            rows += [winner, *(winner - rival for rival in vectors.values())]
        else:
            rows += [-rival for rival in vectors.values()]
    if len(rows) < 2:
        return prior
    values, start = np.array(rows), np.array([prior.weights[feature] for feature in features])
    free = np.array([feature not in fixed for feature in features]) if fixed else None
    fitted = corrected(start, values, [True] * len(rows), [1.0] * len(rows), _REGULARISATION, free)
    return replace(
        prior, weights={f: round(float(w), 4) for f, w in zip(features, fitted, strict=True)}
    )


def _calibrated(ranker: Ranker, choices: list[Choice]) -> Ranker:
    """Platt scaling of the winner's probability."""
    winners = [(w[0], c.right) for c in choices if (w := ranker.probabilities(c.found))]
    right = [code == wanted for (code, _), wanted in winners]
    if min(right.count(True), right.count(False)) < _FEWEST_TO_CALIBRATE:
        return ranker
    model = LogisticRegression().fit([[log_odds(share)] for (_, share), _ in winners], right)
    slope, intercept = round(float(model.coef_[0][0]), 4), round(float(model.intercept_[0]), 4)
    return replace(ranker, calibration=(slope, intercept)) if slope > 0 else ranker
