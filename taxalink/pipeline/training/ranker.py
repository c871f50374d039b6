"""Deciding by cross-validation which fit of the ranker is kept."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from taxalink.core import Document, Label, Mention
from taxalink.core.scores import Score
from taxalink.kb import Store
from taxalink.labeling.function_set import FunctionSet
from taxalink.linker.annotations import coded_organisms
from taxalink.linker.meaning import Nearest
from taxalink.linker.ranker import Ranker
from taxalink.linker.training import (
    Choice,
    RankerTraining,
    calibrated,
    gold_choices,
    hidden_choices,
)
from taxalink.pipeline.training.checks import Check, leave_out
from taxalink.pipeline.training.held_out import (
    FEWEST_MENTIONS,
    FEWEST_NOTES,
    FOLDS,
    TOO_LITTLE,
    copies,
)
from taxalink.support.progress import progress

_BY_GOLD, _MEASURE = "the ranker's fit to the gold", "the share of right codes"


def fit_ranker(
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    seed: int,
    by_meaning: Nearest | None = None,
) -> Ranker:
    """Fit the default weights to the weak labels and then to the gold, where each helps.

    The codes that the gold gives its names are a person's word, and need show no gain. They are
    dropped, with all else, only if the ranker as a whole is clearly worse than the default one.
    """
    training = RankerTraining(weak, gold, kb, functions, seed, by_meaning)
    ranker, fitted = training.unfitted, training.fit
    by_weak = fitted() if training.weak_choices else ranker
    coded = [group for group in copies(gold) if any(coded_organisms(group[0]))]
    choices = _by_note(gold_choices, ranker, coded, kb, functions)
    if len(coded) < FEWEST_NOTES or sum(map(len, choices)) < FEWEST_MENTIONS:
        if coded:
            leave_out(_BY_GOLD, TOO_LITTLE)
        return by_weak
    best, score = ranker, _scores(ranker, choices)
    check = Check(score, _scores(by_weak, choices), _MEASURE)
    if training.weak_choices and check.keeps(
        "the ranker's fit to the weak labels", from_gold=False
    ):
        best, score = by_weak, check.after
    hidden = _by_note(hidden_choices, ranker, coded, kb, functions)
    check = Check(score, _cross_validated(fitted, choices, hidden), _MEASURE)
    if check.keeps(_BY_GOLD, from_gold=True):
        best = calibrated(fitted(list(chain(*choices, *hidden))), list(chain(*choices)))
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
    kb: Store,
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
