"""The one place that uses skweak. Importing it takes seconds, so `annotate` never does.

skweak gets tables of observations built from votes, and never a spaCy Doc. No text and no gold
can reach it, and every function has a column in every table, whether it fired or not.
"""

import contextlib
import io
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from taxalink.corpus import Label
from taxalink.labeling.aggregation import UNTRIED_WEIGHT, Beliefs, Weights, places
from taxalink.labeling.function import Vote

with warnings.catch_warnings():  # skweak silences every FutureWarning as it loads
    from skweak import generative, voting

_LABELS = [label.value for label in Label]
_TAGS = ["O", *(f"{prefix}-{label}" for label in _LABELS for prefix in "BI")]
_PRIOR_VOTES = 5  # a weight starts as if from this many votes


class _AbstainingHMM(generative.HMM):  # type: ignore[misc]
    """skweak reads a function's silence as a vote against. Here it abstains."""

    def get_observation_df(self, doc: pd.DataFrame) -> pd.DataFrame:
        return doc

    def _update_weights(self) -> None:
        # Likelihoods are raised to these powers, one for each tag a function can show.
        exponents = np.array([tag != "O" for tag in _TAGS], dtype=np.float32)
        self.weights = dict.fromkeys(self.emit_counts, exponents)


def hmm(ballots: Sequence[Sequence[Vote]], functions: Sequence[str]) -> list[Beliefs]:
    """Fit the HMM to the votes of all notes, and give its beliefs about each."""
    tables = [_observations(votes, functions) for votes in ballots]
    model = _AbstainingHMM("hmm", _LABELS, prefixes="BIO", redundancy_factor=0)
    if voted := [table for table in tables if len(table)]:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            model.fit(voted, tol=-np.inf)  # always its four rounds, whatever the rounding
    return [_beliefs(model, table) for table in tables]


def majority(ballots: Sequence[Sequence[Vote]], functions: Sequence[str]) -> list[Beliefs]:
    model = voting.SequentialMajorityVoter("vote", _LABELS, prefixes="BIO")
    return [_beliefs(model, _observations(votes, functions)) for votes in ballots]


def freeze(ballots: Sequence[Sequence[Vote]], beliefs: Sequence[Beliefs]) -> Weights:
    """Each function's weight: how far the model believed its votes, on average."""
    seen: dict[str, list[float]] = {}
    for votes, belief in zip(ballots, beliefs, strict=True):
        for vote in votes:
            if tokens := places(vote):
                trust = seen.setdefault(vote.function, [UNTRIED_WEIGHT] * _PRIOR_VOTES)
                trust.append(min(belief[place] for place in tokens))
    return Weights({name: round(sum(trust) / len(trust), 3) for name, trust in seen.items()})


def _observations(votes: Sequence[Vote], functions: Sequence[str]) -> pd.DataFrame:
    """A row for each token with a vote, and for its neighbours. Further silence says nothing."""
    tokens = sorted({t + step for vote in votes for t, _ in places(vote) for step in (-1, 0, 1)})
    rows = {token: row for row, token in enumerate(tokens)}
    # The last column never fires, so that "no mention" stays possible when all functions agree.
    columns = [*sorted(functions), "(none)"]
    tags = np.zeros((len(tokens), len(columns)), dtype=np.int16)
    for vote in votes:
        for token, label in places(vote):
            tag = f"{'B' if token == vote.span.start else 'I'}-{label}"
            tags[rows[token], columns.index(vote.function)] = _TAGS.index(tag)
    return pd.DataFrame(tags, index=tokens, columns=columns)


def _beliefs(
    model: generative.HMM | voting.SequentialMajorityVoter, table: pd.DataFrame
) -> Beliefs:
    if not len(table):
        return {}
    posteriors = model.aggregate(table)
    return {
        (token, label): min(1.0, float(probability))
        for label in Label
        for token, probability in (posteriors[f"B-{label}"] + posteriors[f"I-{label}"]).items()
    }
