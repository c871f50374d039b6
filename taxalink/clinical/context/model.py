"""The context model, which decides a mention's assertion and status from its features.

It is the mean of a few small networks. Each sums a vector for every feature, and has one hidden
layer. `training.py` fits them, and here they run on NumPy.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from taxalink.clinical.context.features import Surroundings
from taxalink.clinical.context.hashing import NOWHERE, Features
from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.verdict import ASSERTIONS, STATUSES, Answer, Verdict
from taxalink.core import Assertion, Status

BUNDLED = Path(__file__).with_name("model.npz")
Floats = NDArray[np.float32]

_ODDS = 2.0  # the model overrules a vote only if it finds its own answer so many times as likely
# It has seen less of other labels, and must be so much surer to undo their denial or to doubt them.
_CAUTION = 3.0
_LEAST = 1e-9
_USUAL_FEATURES, _DAMPING = 200, 0.7
LISTED = np.outer(
    [each == Assertion.AFFIRMED for each in ASSERTIONS],
    [each in (Status.PRESENT, Status.PAST) for each in STATUSES],
)
"""The cells of a table of probabilities whose mentions `find` lists by default."""


def damping(features: int) -> float:
    """Return the factor on the sum of so many vectors. Without it, long sentences seem surer."""
    return float((_USUAL_FEATURES / max(features, 1)) ** _DAMPING)


def rows_of(
    features: Features, known: NDArray[np.uint32]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return the features' places among some sorted hashes, and for each whether it has one."""
    hashes = np.fromiter(features.origins, np.uint32)
    rows = known[:-1].searchsorted(hashes)
    found = known[rows] == hashes
    return rows[found], found


@dataclass(frozen=True, eq=False)
class ContextModel:
    hashes: NDArray[np.uint32]
    """The known features' hashes, in order."""
    vectors: NDArray[np.int8]
    """For each feature and network, a vector in units of `scale`."""
    scale: Floats
    hidden: Floats
    """For each network, the hidden layer's weights, with its bias as the last row."""
    output: Floats
    """The same for the output, which has a logit for each pair of an assertion and a status."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as stored:
            return cls(*(stored[field.name] for field in fields(cls)))

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        with path.open("wb") as file:
            np.savez(file, **arrays)

    def probabilities(self, mentions: Iterable[Features]) -> Floats:
        """Return a table for each mention, with the assertions as rows and statuses as columns."""
        found = (rows_of(features, self.hashes)[0] for features in mentions)
        vectors = (self.vectors.take(rows, axis=0) for rows in found)
        sums = [each.sum(axis=0, dtype=np.int32) * damping(len(each)) for each in vectors]
        return self._forward(np.array(sums))

    def decide(
        self, votes: Mapping[Target, Verdict], around: Surroundings, *, organisms: bool
    ) -> dict[Target, Verdict]:
        """Return some mentions' verdicts, given those of the rules and the user's functions."""
        features = list(map(around.features, votes))
        allowed, favour = np.stack([_weights(each, organisms) for each in votes.values()], axis=1)
        tables = np.maximum(self.probabilities(features), _LEAST) * allowed
        tables /= tables.sum(axis=(1, 2), keepdims=True)
        favoured = tables * favour
        # The answers that keep a mention off a list are many, and must not lose by being split.
        # A vote's favour alone does not put an organism on one.
        is_unlikely = _share_listed(favoured) < 1 / 2
        if organisms:
            is_unlikely |= _share_listed(tables) < 1 / 2
        favoured[is_unlikely[:, None, None] & LISTED] = 0
        best = favoured.reshape(len(votes), -1).argmax(axis=1).tolist()
        return {
            target: self._verdict(votes[target], own, around, table, divmod(cell, len(STATUSES)))
            for target, own, table, cell in zip(votes, features, tables, best, strict=True)
        }

    def _verdict(
        self,
        votes: Verdict,
        features: Features,
        around: Surroundings,
        table: Floats,
        cell: tuple[int, int],
    ) -> Verdict:
        """Return the answers in one cell of a table, with the words that decided each."""

        def answer(vote: Answer, values: Sequence[Any], chosen: int, axis: int) -> Answer:
            is_default = chosen == 0  # affirmed or present, which no word need say
            if values[chosen] == vote.value:
                return vote
            position = None if is_default else self._decisive(features, around, chosen, axis)
            return Answer(values[chosen], None if position is None else around.written(position))

        return Verdict(
            answer(votes.assertion, ASSERTIONS, cell[0], axis=2),
            answer(votes.status, STATUSES, cell[1], axis=1),
            round(float(table[cell]), 3),
        )

    def _decisive(
        self, features: Features, around: Surroundings, chosen: int, axis: int
    ) -> int | None:
        """Return the position of the word without which the chosen value is least likely."""
        rows, known = rows_of(features, self.hashes)
        origins = list(compress(features.origins.values(), known))
        words = sorted(filter(around.is_word, set(origins) - {NOWHERE}))
        if not words:
            return None
        without = np.array(words)[:, None] != np.array(origins)
        shares = without.astype(np.float32) * damping(len(rows))
        sums = np.tensordot(shares, self.vectors[rows].astype(np.float32), 1)
        return words[int(self._forward(sums).sum(axis=axis)[:, chosen].argmin())]

    def _forward(self, sums: NDArray[Any]) -> Floats:
        """Return a table of probabilities for each row of summed vectors."""
        inputs = (sums * self.scale).astype(np.float32).swapaxes(0, 1)
        hidden = np.maximum(inputs @ self.hidden[:, :-1] + self.hidden[:, -1:], 0)
        logits = hidden @ self.output[:, :-1] + self.output[:, -1:]
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        shares: Floats = (odds / odds.sum(axis=2, keepdims=True)).mean(axis=0)
        return shares.reshape(-1, len(ASSERTIONS), len(STATUSES))


def _weights(votes: Verdict, organism: bool) -> Floats:
    """Return two tables: whether the votes allow each cell, and how much they favour it."""
    # Few of the model's examples are of other labels, and it has not learned their doubts.
    is_doubted = not organism and votes.assertion.value == Assertion.UNCERTAIN
    is_final = votes.assertion.is_final or is_doubted, votes.status.is_final
    return _tables(votes.cell, is_final, 1.0 if organism else _CAUTION)


@cache
def _tables(cell: tuple[int, int], is_final: tuple[bool, bool], caution: float) -> Floats:
    voted = [np.arange(size) == at for size, at in zip(LISTED.shape, cell, strict=True)]
    allowed = [each | (not final) for each, final in zip(voted, is_final, strict=True)]
    assertions, statuses = (np.where(each, _ODDS, 1) for each in voted)
    assertions[ASSERTIONS.index(Assertion.UNCERTAIN)] /= caution
    if ASSERTIONS[cell[0]] == Assertion.NEGATED:
        assertions[cell[0]] *= caution
    return np.array([np.outer(*allowed), np.outer(assertions, statuses)], dtype=np.float32)


def _share_listed(tables: Floats) -> Floats:
    shares: Floats = tables[:, LISTED].sum(axis=1) / tables.sum(axis=(1, 2))
    return shares


@cache
def bundled() -> ContextModel:
    return ContextModel.load(BUNDLED)
