"""The one place that uses skweak. Importing it takes seconds, so `annotate` never does.

skweak's models get tables of observations built from votes, and never a spaCy Doc, so no text and
no gold can reach them.

A table has a row for each stretch of tokens with the same votes. Places with the same pattern of
votes have the same answer, so each pattern is decoded once.
"""

import io
import logging
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from taxalink.core import BUILT_IN_LABELS, Label
from taxalink.core.overlaps import clusters
from taxalink.labeling.aggregation import DEFAULT_WEIGHT
from taxalink.labeling.declaration import read_label
from taxalink.labeling.function import LabelingFunction, declared
from taxalink.labeling.votes import Vote
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.support.threads import printing_to

with warnings.catch_warnings():  # skweak silences every FutureWarning as it loads
    import spacy
    from skweak import generative, voting

# A column that never fires, so that "no mention" stays possible when all functions agree.
_SILENT = "(none)"
# A pattern counts only so often, and a function starts as if many votes had proved right.
_MOST_REPEATS = 1000
_PRIOR_VOTES = 100
_GAP = 2  # rows of silence between places


class _Cell(NamedTuple):
    """A vote, by the rows that it covers."""

    function: str
    label: Label
    first: int
    stop: int


_Pattern = tuple[_Cell, ...]


class _HMM(generative.HMM):  # type: ignore[misc]
    def get_observation_df(self, doc: pd.DataFrame) -> pd.DataFrame:
        return doc

    def to_one_hots(self, obs: pd.DataFrame) -> dict[str, Any]:
        one_hot = np.eye(len(self.out_labels), dtype=bool)
        return {column: one_hot[obs[column]] for column in obs}  # skweak loops over the rows

    def _get_correlated_sources(self, source: str, all_sources: object) -> list[str]:
        return []  # skweak guesses them from the functions' names

    def _reset_counts(self, sources: Iterable[str]) -> None:
        super()._reset_counts(sorted(sources))  # a set's order would change the sums' rounding

    def _add_mv_counts(self, all_obs: Iterable[pd.DataFrame]) -> None:
        # The same first estimate as skweak's, which loops over every row twice.
        voter = voting.MajorityVoterMixin()
        for shared in ("out_labels", "observed_labels", "label_groups"):
            setattr(voter, shared, getattr(self, shared))
        for obs in all_obs:
            kinds = obs.groupby(list(obs.columns), sort=False).ngroup()
            shares = voter.aggregate(obs[~kinds.duplicated()]).to_numpy(float)[kinds]
            self.start_counts += shares[0]
            self.trans_counts += shares[:-1].T @ shares[1:]
            for source, one_hots in self.to_one_hots(obs).items():
                self.emit_counts[source] += shares.T @ one_hots

    def _update_weights(self) -> None:
        # Likelihoods are raised to these powers, one for each tag that a column can show. skweak
        # reads a function's silence as a vote against; with a power of 0 it abstains.
        exponents = np.array([tag != "O" for tag in self.out_labels], dtype=np.float32)
        self.weights = dict.fromkeys(self.emit_counts, exponents)


def hmm(notes: Sequence[Sequence[Vote]]) -> list[list[float]]:
    """Fit the HMM to the votes of all notes, and give each vote its probability."""
    places = [list(_places(votes)) for votes in notes]
    counts = Counter(pattern for found in places for _, pattern in found)
    if not (patterns := sorted(counts)):
        return _probabilities(notes, places, {})
    examples = [p for p in patterns for _ in range(min(counts[p], _MOST_REPEATS))]
    columns = _Columns(patterns)
    voters = sorted({(cell.function, cell.label) for pattern in patterns for cell in pattern})
    prior = [(_Cell(*voter, 0, 1),) for voter in voters] * _PRIOR_VOTES
    model = _HMM("hmm", list(columns.labels.values()), prefixes="BIO", redundancy_factor=0)
    with _quietly():
        # Always its four rounds, whatever the rounding.
        model.fit([columns.table(prior + examples)], tol=-np.inf)
    return _probabilities(notes, places, columns.decode(model, patterns))


@contextmanager
def _quietly() -> Iterator[None]:
    """skweak prints each round, and hmmlearn warns when our fixed weights lower the likelihood."""
    log, nothing = logging.getLogger("hmmlearn.base"), logging.Filter("(nothing)")
    log.addFilter(nothing)
    try:
        with printing_to(io.StringIO(), "stdout"), printing_to(io.StringIO(), "stderr"):
            yield
    finally:
        log.removeFilter(nothing)


def majority(notes: Sequence[Sequence[Vote]]) -> list[list[float]]:
    places = [list(_places(votes)) for votes in notes]
    columns = _Columns(patterns := sorted({pattern for found in places for _, pattern in found}))
    model = voting.SequentialMajorityVoter("vote", list(columns.labels.values()), prefixes="BIO")
    return _probabilities(notes, places, columns.decode(model, patterns) if patterns else {})


def annotator_function(
    annotator: Any, labels: Mapping[str, str] | None, nlp: Any, name: str
) -> LabelingFunction:
    wanted = {theirs: read_label(ours) for theirs, ours in (labels or {}).items()}

    def rule(doc: Note, kb: object) -> Iterator[Span]:
        reader = nlp or _sentences_of(doc.language.code)
        reader.max_length = max(reader.max_length, len(doc.document.text) + 1)
        fresh = reader(doc.document.text)
        earlier = set(fresh.spans)
        annotated = annotator(fresh)
        for group in sorted(set(annotated.spans) - earlier):
            for found in annotated.spans[group]:
                if found.label_ in wanted or not wanted:
                    label = wanted.get(found.label_) or Label(found.label_)
                    yield replace(doc.span(found.start_char, found.end_char), label=label)

    return declared(name or annotator.name, None, rule, f"skweak's {type(annotator).__name__}.")


@cache
def _sentences_of(language: str) -> Any:
    try:
        nlp = spacy.blank(language)
    except ImportError:
        nlp = spacy.blank("xx")  # spaCy's own for any language
    nlp.add_pipe("sentencizer")
    return nlp


def _places(votes: Sequence[Vote]) -> Iterator[tuple[list[Vote], _Pattern]]:
    """Yield each group of overlapping votes, with its pattern. Nested votes are left out."""
    outer = (vote for vote in votes if not vote.span.nested)
    in_order = sorted(outer, key=lambda vote: (vote.span.start, vote.function.name))
    for group in clusters(in_order, lambda vote: vote.span.tokens):
        edges = sorted({edge for v in group for edge in (v.span.start, v.span.stop)})
        row = {edge: number for number, edge in enumerate(edges)}
        cells = (
            _Cell(v.function.name, v.label, row[v.span.start], row[v.span.stop]) for v in group
        )
        yield group, tuple(cells)


def _first_rows(patterns: Sequence[_Pattern]) -> list[int]:
    heights = [max(cell.stop for cell in pattern) + _GAP for pattern in patterns]
    return [int(row) for row in np.cumsum([_GAP, *heights])]


class _Columns:
    """The functions and labels of some patterns, as the columns and values of skweak's tables."""

    def __init__(self, patterns: Sequence[_Pattern]) -> None:
        cells = [cell for pattern in patterns for cell in pattern]
        self.functions = sorted({cell.function for cell in cells})
        own = sorted({cell.label for cell in cells if not cell.label.built_in})
        # Numbered, since skweak reads a hyphen or an "O" in a label as part of a tag.
        self.labels = {label: f"L{number}" for number, label in enumerate(own or BUILT_IN_LABELS)}
        self._begins = {label: 1 + 2 * number for number, label in enumerate(self.labels)}

    def table(self, patterns: Sequence[_Pattern]) -> pd.DataFrame:
        names = [*self.functions, _SILENT]
        columns = {name: number for number, name in enumerate(names)}
        *firsts, height = _first_rows(patterns)
        tags = np.zeros((height, len(columns)), dtype=np.int16)
        for top, pattern in zip(firsts, patterns, strict=True):
            for cell in sorted(pattern, key=lambda cell: cell.stop - cell.first):
                column = tags[top + cell.first : top + cell.stop, columns[cell.function]]
                column[:] = self._begins[cell.label] + 1
                column[0] = self._begins[cell.label]
        return pd.DataFrame(tags, columns=names)

    def decode(self, model: Any, patterns: Sequence[_Pattern]) -> dict[_Pattern, list[float]]:
        """Return, for each pattern's votes, the lowest probability that a row has their label."""
        posteriors = model.aggregate(self.table(patterns))
        inside = {
            label: (posteriors[f"B-{name}"] + posteriors[f"I-{name}"]).to_numpy()
            for label, name in self.labels.items()
        }
        return {
            pattern: [
                min(1.0, float(inside[cell.label][top + cell.first : top + cell.stop].min()))
                for cell in pattern
            ]
            for top, pattern in zip(_first_rows(patterns), patterns, strict=False)
        }


def _probabilities(
    notes: Sequence[Sequence[Vote]],
    places: Sequence[Sequence[tuple[list[Vote], _Pattern]]],
    decoded: Mapping[_Pattern, list[float]],
) -> list[list[float]]:
    probabilities = []
    for note, found in zip(notes, places, strict=True):
        outer = {
            vote: probability
            for votes, pattern in found
            for vote, probability in zip(votes, decoded[pattern], strict=True)
        }
        probabilities.append([outer[v] if v in outer else _around(v, outer) for v in note])
    return probabilities


def _around(nested: Vote, outer: Mapping[Vote, float]) -> float:
    """A nested vote has the probability of its own function's vote around it."""
    own = (
        probability
        for vote, probability in outer.items()
        if vote.function is nested.function and vote.span.overlaps(nested.span)
    )
    return max(own, default=DEFAULT_WEIGHT)
