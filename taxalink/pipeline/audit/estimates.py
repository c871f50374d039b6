"""Precision and recall from an audit's random answers, with their intervals.

The intervals come from the Bayesian bootstrap: each answer gets a random weight, many times over.
A little prior weight on each outcome keeps an interval wide when no error has been seen yet.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from taxalink.core import Label, Mention
from taxalink.core.scores import Score
from taxalink.formats.lists import Records
from taxalink.pipeline.audit.questions import Question, RandomSample

Lookup = Callable[[Question], Sequence[Mention] | None]
"""A function that gives a question's right mentions, or None if it has no answer yet."""

_COLUMNS = (
    *("label", "mentions", "checked", "precision", "precision_low", "precision_high"),
    *("sentences", "missed", "recall", "recall_low", "recall_high"),
)
_DRAWS, _PRIOR = 2000, 0.5


def estimates(sample: RandomSample, answer_to: Lookup) -> Records:
    """Return a row for each label. Only an unbroken run of answers is a random sample."""

    def answered(questions: Sequence[Question]) -> list[tuple[Question, Sequence[Mention]]]:
        run = takewhile(lambda question: answer_to(question) is not None, questions)
        return [(question, answer_to(question) or ()) for question in run]

    sentences = answered(sample.sentences)
    labels = {*sample.mentions, *(m.label for _, right in sentences for m in right)}

    def row(label: Label) -> Iterator[object]:
        found = sample.mentions.get(label, [])
        singly = answered(found)
        # A mention that was asked on its own does not count again in its sentence.
        counted = {question.place for question, _ in singly}
        alone = [_score(question, right, label, set()) for question, right in singly]
        together = [_score(question, right, label, counted) for question, right in sentences]
        counts = np.array(
            [(s.correct, s.predicted - s.correct, 0, 0) for s in alone]
            + [(s.correct, s.predicted - s.correct, s.gold - s.correct, 1) for s in together]
        ).reshape(-1, 4)
        right, wrong, missed, read = map(int, counts.sum(axis=0))
        precision, recall = _figures(counts, len(found), len(sample.sentences))
        known = bool(right + wrong)
        yield from (str(label), len(found), right + wrong, *(precision if known else [None] * 3))
        yield from (read, missed, *(recall if read and (known or not found) else [None] * 3))

    return Records(_COLUMNS, map(row, sorted(labels)))


def _score(
    question: Question, right: Sequence[Mention], label: Label, ignored: set[tuple[str, int, int]]
) -> Score:
    found, truth = (
        {(question.note.name, m.start, m.end) for m in mentions if m.label == label}
        for mentions in (question.mentions, right)
    )
    return Score.of(truth - (ignored & found), found - ignored)


def _figures(counts: NDArray[np.int_], mentions: int, sentences: int) -> list[list[float]]:
    """Return the precision and the recall, each as its value and its interval's ends.

    Each row of `counts` is an answer: its right, wrong and missed mentions, and its sentences.
    """
    rng = np.random.default_rng(0)
    # A sentence that hides misses tends to hide several, so one that was not seen counts for more.
    prior = rng.gamma([_PRIOR, _PRIOR, _PRIOR], size=(_DRAWS, 3)) * [1, 1, 2]
    drawn = rng.exponential(size=(_DRAWS, len(counts))) @ counts + np.pad(prior, ((0, 0), (0, 1)))
    right, wrong, missed, read = np.vstack([counts.sum(axis=0), drawn]).T
    precision = right / np.maximum(right + wrong, 1e-9)
    found, unfound = mentions * precision, sentences * missed / np.maximum(read, 1e-9)
    figures = []
    for value, *draws in (precision, found / np.maximum(found + unfound, 1e-9)):
        low, high = np.quantile(draws, [0.025, 0.975])
        figures.append([round(float(x), 3) for x in (value, min(value, low), max(value, high))])
    return figures
