"""The one place that uses skweak. Importing it takes seconds, so `annotate` never does.

skweak's models get tables of observations built from votes, and never a spaCy Doc, so no text and
no gold can reach them.

A table has a row for each stretch of tokens with the same votes. Places with the same pattern of
votes have the same answer, so each pattern is decoded once.
"""

import io
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from taxalink.corpus import Label
from taxalink.labeling.aggregation import THRESHOLD, UNTRIED_WEIGHT, Beliefs, Weights
from taxalink.labeling.ballot import Ballot
from taxalink.labeling.function import LabelingFunction, declared, read_label
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span
from taxalink.labeling.votes import Vote
from taxalink.threads import printing_to

with warnings.catch_warnings():  # skweak silences every FutureWarning as it loads
    import spacy
    from skweak import generative, voting

_LABELS = [label.value for label in Label]
_TAGS = ["O", *(f"{prefix}-{label}" for label in _LABELS for prefix in "BI")]
# Two columns beside the functions'. The first repeats the votes that look like a name. The second
# never fires, so that "no mention" stays possible when all functions agree.
_WITNESS, _SILENT = "(plausible)", "(none)"
_IMPLAUSIBLE_MENTIONS = 0.02
# One wording counts only so often, and a function starts as if many votes had proved right. So it
# takes a dozen everyday words, and not one frequent one, to lose the model's trust.
_MOST_REPEATS = 10
_PRIOR_VOTES = 100
_GAP = 2  # rows of silence between places


class _Cell(NamedTuple):
    """A vote, by the rows that it covers."""

    function: str
    label: Label
    first: int
    stop: int
    plausible: bool


_Pattern = tuple[_Cell, ...]


class _HMM(generative.HMM):  # type: ignore[misc]
    def get_observation_df(self, doc: pd.DataFrame) -> pd.DataFrame:
        return doc

    def to_one_hots(self, obs: pd.DataFrame) -> dict[str, Any]:
        return {column: np.eye(len(_TAGS), dtype=bool)[obs[column]] for column in obs}  # no loop

    def _get_correlated_sources(self, source: str, all_sources: object) -> list[str]:
        return []  # skweak guesses them from the functions' names

    def _reset_counts(self, sources: Iterable[str]) -> None:
        super()._reset_counts(sorted(sources))  # a set's order would change the sums' rounding

    def _update_weights(self) -> None:
        # Likelihoods are raised to these powers, one for each tag that a column can show. skweak
        # reads a function's silence as a vote against; with a power of 0 it abstains.
        exponents = np.array([tag != "O" for tag in _TAGS], dtype=np.float32)
        self.weights = dict.fromkeys(self.emit_counts, exponents) | {_WITNESS: np.ones(len(_TAGS))}
        # Left to the fit, a flood of wrong votes would teach that mentions look like any word.
        self.emit_probs[_WITNESS][1:, 0] = _IMPLAUSIBLE_MENTIONS


def hmm(ballots: Sequence[Ballot], texts: Sequence[str]) -> tuple[list[Beliefs], Weights]:
    """Fit the HMM to the votes of all notes. Give its beliefs about each, and what it learned."""
    places = [list(_places(ballot)) for ballot in ballots]
    wordings = Counter(
        (pattern, text[votes[0].start : max(vote.end for vote in votes)].casefold())
        for text, found in zip(texts, places, strict=True)
        for votes, pattern in found
    )
    examples = sorted(p for (p, _), n in wordings.items() for _ in range(min(n, _MOST_REPEATS)))
    if not examples:
        return [[] for _ in ballots], Weights({})
    voters = sorted({(cell.function, cell.label) for pattern in examples for cell in pattern})
    functions = sorted({function for function, _ in voters})
    prior = [(_Cell(*voter, 0, 1, True),) for voter in voters] * _PRIOR_VOTES
    model = _HMM("hmm", _LABELS, prefixes="BIO", redundancy_factor=0)
    with printing_to(io.StringIO(), "stdout"), printing_to(io.StringIO(), "stderr"):
        # Always its four rounds, whatever the rounding.
        model.fit([_table(prior + examples, functions)], tol=-np.inf)
    # The witness judges functions, not single votes: a good one may name an everyday word.
    patterns = sorted(set(examples))
    decoded = _decode(model, patterns, functions)
    judged = _decode(model, patterns, functions, witness=True)
    seen = {function: [UNTRIED_WEIGHT] * _PRIOR_VOTES for function in functions}
    for pattern in examples:
        for cell, belief in zip(pattern, judged[pattern], strict=True):
            seen[cell.function].append(belief)
    weights = {name: round(sum(beliefs) / len(beliefs), 3) for name, beliefs in seen.items()}
    # Functions that are wrong more often than right do not become right by agreeing.
    for pattern, beliefs in decoded.items():
        for number, cell in enumerate(pattern):
            if weights[cell.function] < THRESHOLD:
                beliefs[number] = min(beliefs[number], weights[cell.function])
    return _beliefs(ballots, places, decoded), Weights(weights)


def majority(ballots: Sequence[Ballot]) -> list[Beliefs]:
    places = [list(_places(ballot)) for ballot in ballots]
    patterns = sorted({pattern for found in places for _, pattern in found})
    functions = sorted({cell.function for pattern in patterns for cell in pattern})
    model = voting.SequentialMajorityVoter("vote", _LABELS, prefixes="BIO")
    return _beliefs(ballots, places, _decode(model, patterns, functions) if patterns else {})


def annotator_function(
    annotator: Any, labels: Mapping[str, str] | None, nlp: Any, name: str
) -> LabelingFunction:
    wanted = {theirs: read_label(ours) for theirs, ours in (labels or {}).items()}
    if nlp is None:
        nlp = spacy.blank("es")
        nlp.add_pipe("sentencizer")

    def rule(doc: Note, kb: object) -> Iterator[Span]:
        nlp.max_length = max(nlp.max_length, len(doc.document.text) + 1)
        fresh = nlp(doc.document.text)
        earlier = set(fresh.spans)
        annotated = annotator(fresh)
        for group in sorted(set(annotated.spans) - earlier):
            for found in annotated.spans[group]:
                if found.label_ in wanted or not wanted:
                    label = wanted.get(found.label_) or Label(found.label_)
                    yield replace(doc.span(found.start_char, found.end_char), label=label)

    return declared(name or annotator.name, None, rule, f"skweak's {type(annotator).__name__}.")


def _places(ballot: Ballot) -> Iterator[tuple[list[Vote], _Pattern]]:
    """Each group of overlapping votes, with its pattern. Nested votes ride on the outer ones."""
    group: list[Vote] = []
    reach = 0
    outer = (vote for vote in ballot.votes if not vote.span.nested)
    for vote in [*sorted(outer, key=lambda vote: (vote.span.start, vote.function.name)), None]:
        if group and (vote is None or vote.span.start >= reach):
            edges = sorted({edge for v in group for edge in (v.span.start, v.span.stop)})
            row = {edge: number for number, edge in enumerate(edges)}
            yield (
                group,
                tuple(
                    _Cell(
                        v.function.name,
                        v.label,
                        row[v.span.start],
                        row[v.span.stop],
                        v in ballot.plausible,
                    )
                    for v in group
                ),
            )
            group = []
        if vote:
            group.append(vote)
            reach = max(reach, vote.span.stop)


def _first_rows(patterns: Sequence[_Pattern]) -> list[int]:
    heights = [max(cell.stop for cell in pattern) + _GAP for pattern in patterns]
    return [int(row) for row in np.cumsum([_GAP, *heights])]


def _table(patterns: Sequence[_Pattern], functions: Sequence[str]) -> pd.DataFrame:
    columns = {name: number for number, name in enumerate([*functions, _WITNESS, _SILENT])}
    *firsts, height = _first_rows(patterns)
    tags = np.zeros((height, len(columns)), dtype=np.int16)
    for top, pattern in zip(firsts, patterns, strict=True):
        for cell in sorted(pattern, key=lambda cell: cell.stop - cell.first):
            for name in (cell.function, *[_WITNESS] * cell.plausible):
                column = tags[top + cell.first : top + cell.stop, columns[name]]
                column[:] = _TAGS.index(f"I-{cell.label}")
                column[0] = _TAGS.index(f"B-{cell.label}")
    return pd.DataFrame(tags, columns=list(columns))


def _decode(
    model: Any, patterns: Sequence[_Pattern], functions: Sequence[str], *, witness: bool = False
) -> dict[_Pattern, list[float]]:
    """For each vote of each pattern, the lowest probability that a row of it has its label."""
    table = _table(patterns, functions)
    posteriors = model.aggregate(table if witness else table.drop(columns=_WITNESS))
    inside = {x: (posteriors[f"B-{x}"] + posteriors[f"I-{x}"]).to_numpy() for x in Label}
    return {
        pattern: [
            min(1.0, float(inside[cell.label][top + cell.first : top + cell.stop].min()))
            for cell in pattern
        ]
        for top, pattern in zip(_first_rows(patterns), patterns, strict=False)
    }


def _beliefs(
    ballots: Sequence[Ballot],
    places: Sequence[Sequence[tuple[list[Vote], _Pattern]]],
    decoded: Mapping[_Pattern, list[float]],
) -> list[Beliefs]:
    beliefs: list[Beliefs] = []
    for ballot, found in zip(ballots, places, strict=True):
        outer = {
            vote: belief
            for votes, pattern in found
            for vote, belief in zip(votes, decoded[pattern], strict=True)
        }
        beliefs.append([outer[v] if v in outer else _around(v, outer) for v in ballot.votes])
    return beliefs


def _around(nested: Vote, outer: Mapping[Vote, float]) -> float:
    """A nested vote is believed as far as its own function's vote around it."""
    own = (
        b
        for v, b in outer.items()
        if v.function is nested.function and v.span.overlaps(nested.span)
    )
    return max(own, default=UNTRIED_WEIGHT)
