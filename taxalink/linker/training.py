"""Fitting the ranker's weights, to weak labels and to gold."""

import logging
import random
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from taxalink.core import NO_CODE, Code, Document, linear
from taxalink.core.document import by_language
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.labeling.function_set import FunctionSet
from taxalink.linker.annotations import Annotations, GoldLookup, coded_organisms, may_set
from taxalink.linker.generators import Evidence
from taxalink.linker.meaning import Nearest, has_meaning
from taxalink.linker.mention_context import MentionContext
from taxalink.linker.note_context import NoteContext
from taxalink.linker.ranker import Ranker
from taxalink.support.progress import progress

log = logging.getLogger(__name__)

_MOST_WEAK_NAMES = 3000
_MOST_NEGATIVES = 600
_WORD = re.compile(r"[^\W\d_]{5,}")
_FEWEST_TO_CALIBRATE = 10  # the fewest wrong links, and the fewest right ones
_REGULARISATION = 10.0
_REAL_WORD = {
    "respelt_loosely",
    "respelt_real_word",
    "respelt_any_word",
    "respelt_drug_or_surname",
    "ncbi_everyday",
}
# These stay fixed on weak labels, which come from the votes and names and so cannot rate them.
_KNOWN = (
    *("bias", "annotated", "annotated_often", "not_annotated", "code_annotated", "users_own"),
    *("voted", "voted_and_named", "voted_narrower", "outvoted"),
    *("named", "likeliest_homonym", "in_lexicon", "ncbi_everyday"),
    *("after_title", "may_be_surname"),
)


class Choice(NamedTuple):
    found: dict[Code, Evidence]
    right: Code


class RankerTraining:
    """The examples from the weak labels, and the rankers that are fitted from them and the gold."""

    def __init__(
        self,
        weak: Sequence[Document],
        gold: Sequence[Document],
        kb: Store,
        functions: FunctionSet,
        seed: int,
        by_meaning: Nearest | None,
    ) -> None:
        priors = Counter(c for note in weak for c in {code for _, _, code in coded_organisms(note)})
        self.unfitted = Ranker(
            annotations=Annotations.of(gold), priors=priors, by_meaning=by_meaning
        )
        rng = random.Random(seed)
        # Examples are words out of context, so all come from the language with the most notes.
        packs = by_language(
            n for n in [*weak, *gold] if kb.in_language(n.language).language.has_pack
        )
        main, notes = max(packs.items(), key=lambda each: len(each[1]), default=(None, []))
        kb, weak = kb.in_language(main), [note for note in weak if note.language == main]
        self._negatives = list(_negatives(self.unfitted, notes, kb, functions, rng))
        # Misspelt examples cannot show how far to trust the embeddings.
        by_spelling = replace(self.unfitted, by_meaning=None)
        self.weak_choices = list(_weak_choices(by_spelling, weak, kb, functions, rng))
        self._started = _refit(self.unfitted, self.weak_choices, _KNOWN)

    def fit(self, gold: Sequence[Choice] = ()) -> Ranker:
        """Return the ranker fitted to the weak labels, and then to any choices from the gold."""
        # Negatives update only the features that set them apart, or every guess would score lower.
        fixed = self.unfitted.weights.keys() - _REAL_WORD
        choices = [*(gold or self.weak_choices), *self._negatives]
        return _refit(_refit(self._started, gold), choices, fixed)


def gold_choices(
    ranker: Ranker, same: Sequence[Document], kb: Store, functions: FunctionSet
) -> Iterator[Choice]:
    """Yield a training choice for each name in a note. `same` is the note and any copies of it."""
    # With a note's own annotations in view, the ranker would learn only to look them up.
    note, votes = functions.vote(same[0], kb)
    context = NoteContext(note, votes, _lookup(ranker, same, note.kb))
    for mention, code in {key: (m, c) for key, m, c in coded_organisms(same[0])}.values():
        yield Choice(ranker.candidates(MentionContext(context, mention)), code)


def hidden_choices(
    ranker: Ranker, same: Sequence[Document], kb: Store, functions: FunctionSet
) -> Iterator[Choice]:
    """Yield choices for common names only this note has, linked as if the lexicon lacked them."""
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
    """Return a look-up in the ranker's annotations that hides those of a note and its copies."""
    return GoldLookup(
        ranker.annotations, kb, Annotations.of(same if ranker.annotations.counts else ())
    )


def _weak_choices(
    ranker: Ranker,
    documents: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    rng: random.Random,
) -> Iterator[Choice]:
    """Yield examples of names misspelt or hidden from the KB. Intact ones only teach copying."""
    examples = {key: (m, code) for note in documents for key, m, code in coded_organisms(note)}
    chosen = rng.sample(sorted(examples), min(len(examples), _MOST_WEAK_NAMES))
    for key in progress(chosen, "Candidates for weak labels"):
        mention, code = examples[key]
        texts = [mention.text] if " " in key else []
        if len(key) > 5:
            at = rng.choice([i for i, c in enumerate(mention.text) if c.isalnum()])
            texts.append(mention.text[:at] + mention.text[at + 1 :])
        for text in texts:
            context = MentionContext.alone(
                *functions.vote(Document("", text), kb), approximate=True
            )
            yield Choice(ranker.candidates(context), code)


def _negatives(
    ranker: Ranker,
    documents: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    rng: random.Random,
) -> Iterator[Choice]:
    """Yield examples with no code: words outside every mention, and non-words spliced from two."""
    words = {word for note in documents for word in _WORD.findall(note.text)}
    named = {w for note in documents for m in note.mentions for w in name_key(m.text).split()}
    real = sorted(w for w in words if kb.grammar.frequency(w) and name_key(w) not in named)
    real = rng.sample(real, min(len(real), _MOST_NEGATIVES))
    invented = [one[:4] + other[-4:].lower() for one, other in pairwise(real)]
    for word in progress(real + invented, "Candidates for other words"):
        if not any(name.in_lexicon for name in kb.named(name_key(word))):
            context = MentionContext.alone(*functions.vote(Document("", word), kb))
            yield Choice(ranker.candidates(context), NO_CODE)


def _refit(prior: Ranker, choices: Sequence[Choice], fixed: Collection[str] = ()) -> Ranker:
    return replace(prior, weights=refitted(prior.weights, choices, fixed))


def refitted(
    weights: linear.Features, choices: Sequence[Choice], fixed: Collection[str] = ()
) -> linear.Features:
    """Refit from some weights. A feature that no example has keeps its weight.

    Training is pairwise: the right candidate against each other one, and against no code.
    The `fixed` features keep their weights.
    """
    pairs = []
    for found, right in choices:
        winner = found.get(right, {})
        pairs += [winner] if right in found else []
        for rival in (evidence for code, evidence in found.items() if code != right):
            pairs.append({f: winner.get(f, 0.0) - rival.get(f, 0.0) for f in winner | rival})
    if len(pairs) < 2:
        return weights
    return linear.refit(weights, pairs, [True] * len(pairs), _REGULARISATION, fixed=fixed)


def calibrated(ranker: Ranker, choices: list[Choice]) -> Ranker:
    """Return the ranker with Platt scaling fitted to its top candidates' probabilities."""
    winners = [(w[0], c.right) for c in choices if (w := ranker.probabilities(c.found))]
    right = [code == wanted for (code, _), wanted in winners]
    if min(right.count(True), right.count(False)) < _FEWEST_TO_CALIBRATE:
        return ranker
    model = LogisticRegression().fit([[linear.log_odds(share)] for (_, share), _ in winners], right)
    slope, intercept = round(float(model.coef_[0][0]), 4), round(float(model.intercept_[0]), 4)
    return replace(ranker, calibration=(slope, intercept)) if slope > 0 else ranker


def tell_contradictions(gold: Sequence[Document], kb: Store) -> None:
    """Log where the gold contradicts the KB, in the KB's spelling so that no note is quoted."""
    counts = Counter(
        (known[0], code, may_set(kb, key, code))
        for note in gold
        for key, _, code in coded_organisms(note)
        if (known := kb.named(key)) and all(kb.current(n.code) != kb.current(code) for n in known)
    )
    if counts:
        log.info(f"The gold contradicts the KB on {len(counts)} names, and takes precedence:")
    for (name, code, followed), count in counts.most_common():
        theirs, ours = (f"{c} {kb.describe(c)}".strip() for c in (code, name.code))
        kept = "" if followed else " (not followed: only 'kb add' changes a name's kingdom)"
        log.info(f"  {name.text} ({count}): {theirs}, not {ours}{kept}")
