"""Fitting the ranker."""

import random
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from taxalink.core import NO_CODE, Code, Document, Label, Mention
from taxalink.core.document import by_language
from taxalink.core.scores import Score
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.labeling.function_set import FunctionSet
from taxalink.lexicon import Resolver
from taxalink.linker.annotations import Annotations, GoldLookup, coded_organisms
from taxalink.linker.generators import Evidence
from taxalink.linker.meaning import Nearest, has_meaning
from taxalink.linker.mention_context import MentionContext
from taxalink.linker.note_context import NoteContext
from taxalink.linker.ranker import Ranker, log_odds
from taxalink.pipeline.training.checks import Check, leave_out
from taxalink.pipeline.training.held_out import (
    FEWEST_MENTIONS,
    FEWEST_NOTES,
    FOLDS,
    TOO_LITTLE,
    copies,
)
from taxalink.pipeline.training.logistic import corrected
from taxalink.support.progress import progress

_BY_GOLD, _MEASURE = "the ranker's fit to the gold", "the share of right codes"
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
    """Fit the default weights to the weak labels and then to the gold, where each helps.

    The codes that the gold gives its names are a person's word, and need show no gain. They are
    dropped, with all else, only if the ranker as a whole is clearly worse than the default one.
    """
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
    started = _refit(ranker, guesses, _KNOWN)

    def fitted(by_gold: list[Choice]) -> Ranker:
        # Negatives update only the features that set them apart, or every guess would score lower.
        fixed = ranker.weights.keys() - _REAL_WORD
        return _refit(_refit(started, by_gold), (by_gold or guesses) + negatives, fixed)

    by_weak = fitted([]) if guesses else ranker
    coded = [group for group in copies(gold) if any(coded_organisms(group[0]))]
    choices = _by_note(gold_choices, ranker, coded, kb, functions)
    if len(coded) < FEWEST_NOTES or sum(map(len, choices)) < FEWEST_MENTIONS:
        if coded:
            leave_out(_BY_GOLD, TOO_LITTLE)
        return by_weak
    best, score = ranker, _scores(ranker, choices)
    check = Check(score, _scores(by_weak, choices), _MEASURE)
    if guesses and check.keeps("the ranker's fit to the weak labels", from_gold=False):
        best, score = by_weak, check.after
    hidden = _by_note(_hidden_choices, ranker, coded, kb, functions)
    check = Check(score, _cross_validated(fitted, choices, hidden), _MEASURE)
    if check.keeps(_BY_GOLD, from_gold=True):
        best = _calibrated(fitted(list(chain(*choices, *hidden))), list(chain(*choices)))
        score = check.after
    by_default = _scores(Ranker(), _by_note(gold_choices, Ranker(), coded, kb, functions))
    if (check := Check(by_default, score, _MEASURE)).gain.high < 0:
        leave_out("the whole ranker", f"the model is worse with it. {check}")
        return Ranker()
    return best


def _by_note(
    choices: Callable[..., Iterable[Choice]],
    ranker: Ranker,
    notes: Sequence[Sequence[Document]],
    kb: Resolver,
    functions: FunctionSet,
) -> list[list[Choice]]:
    """Return the choices of each note, which is given as all of its copies."""
    return [
        list(choices(ranker, group, kb, functions))
        for group in progress(notes, "Candidates for gold labels")
    ]


def _cross_validated(
    fitted: Callable[[list[Choice]], Ranker],
    choices: Sequence[list[Choice]],
    hidden: Sequence[list[Choice]],
) -> list[Score]:
    """Return each note's score under a ranker that was fitted to the other folds."""
    examples = list(map(list.__add__, choices, hidden))
    rankers = [
        fitted([c for n, each in enumerate(examples) if n % FOLDS != fold for c in each])
        for fold in range(FOLDS)
    ]
    return [_scores(rankers[n % FOLDS], [each])[0] for n, each in enumerate(choices)]


def _scores(ranker: Ranker, choices: Sequence[list[Choice]]) -> Sequence[Score]:
    """Count the names of each note that get the right code. As F1, that is the accuracy."""
    mention = Mention(0, 0, Label.SPECIES, "")
    return [
        Score(
            sum(ranker.choose(mention, c.found).code == c.right for c in each), len(each), len(each)
        )
        for each in choices
    ]


def gold_choices(
    ranker: Ranker, same: Sequence[Document], kb: Resolver, functions: FunctionSet
) -> Iterator[Choice]:
    """Yield a choice for each name of one note. `same` has that note, and any copies of it."""
    # With a note's own annotations in view, the ranker would learn only to look them up.
    note, votes = functions.vote(same[0], kb)
    context = NoteContext(note, votes, _lookup(ranker, same, note.kb))
    for mention, code in {key: (m, c) for key, m, c in coded_organisms(same[0])}.values():
        yield Choice(ranker.candidates(MentionContext(context, mention)), code)


def _hidden_choices(
    ranker: Ranker, same: Sequence[Document], kb: Resolver, functions: FunctionSet
) -> Iterator[Choice]:
    """Vernacular names that one note has, as if the lexicon lacked them, as it will lack others."""
    own = kb.in_language(same[0].language)
    lookup = _lookup(ranker, same, own)
    rare = {
        key: (mention, code)
        for key, mention, code in coded_organisms(same[0])
        if (found := own.named(key)) and not lookup.codes(key)
        if all(name.in_lexicon and has_meaning(name) for name in found)
    }
    if rare:
        context = NoteContext(*functions.vote(same[0], kb), lookup)
        for mention, code in rare.values():
            yield Choice(
                ranker.candidates(MentionContext(context, mention, approximate=True)), code
            )


def _lookup(ranker: Ranker, same: Sequence[Document], kb: Store) -> GoldLookup:
    """Return the ranker's annotations, if it has any, less those of one note and its copies."""
    return GoldLookup(
        ranker.annotations, kb, Annotations.of(same if ranker.annotations.counts else ())
    )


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
