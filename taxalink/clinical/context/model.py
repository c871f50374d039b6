"""The context model, which decides a mention's assertion and status from its features.

It is the mean of a few small networks. Each sums a vector for every feature, and has one hidden
layer. `training.py` fits them, and here they run on NumPy.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from taxalink.clinical.context.features import Features, Surroundings
from taxalink.clinical.context.verdict import ASSERTIONS, STATUSES, Answer, Verdict
from taxalink.core import Assertion, Status

BUNDLED = Path(__file__).with_name("model.npz")
Floats = NDArray[np.float32]

# The model overrules a vote only if it finds its own answer so many times as likely. The rules are
# better on other labels than on organisms, and the model has seen less of them.
_ODDS_FOR_ORGANISMS, _ODDS_FOR_OTHERS = 2.0, 6.0
_LEAST = 1e-9
LISTED = (
    ASSERTIONS.index(Assertion.AFFIRMED),
    [STATUSES.index(Status.PRESENT), STATUSES.index(Status.PAST)],
)
"""The cells of a table of probabilities whose mentions `find` lists by default."""


def hashed(names: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([crc32(name.encode()) for name in names], dtype=np.uint32)


def rows_of(
    features: Iterable[str], known: NDArray[np.uint32]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return the features' places among some sorted hashes, and for each whether it has one."""
    hashes = hashed(features)
    rows = known.searchsorted(hashes) % len(known)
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

    def probabilities(self, features: Iterable[str]) -> Floats:
        """Return a table of probabilities, with the assertions as rows and statuses as columns."""
        table: Floats = self._forward(
            self.vectors[rows_of(features, self.hashes)[0]].sum(axis=0, keepdims=True)
        )[0]
        return table

    def decide(
        self, votes: Verdict, features: Features, around: Surroundings, *, organism: bool
    ) -> Verdict:
        """Return the verdict on a mention, given that of the rules and the user's functions."""
        odds = _ODDS_FOR_ORGANISMS if organism else _ODDS_FOR_OTHERS
        if not organism and votes.assertion.value == Assertion.UNCERTAIN:
            # Few of its examples are of other labels, and it has not learned their doubts.
            votes = votes._replace(assertion=votes.assertion._replace(is_final=True))
        allowed = np.outer(_allowed(ASSERTIONS, votes.assertion), _allowed(STATUSES, votes.status))
        table = np.maximum(self.probabilities(features), _LEAST) * allowed
        table /= table.sum()
        voted_row, voted_column = votes.cell
        favoured = table.copy()
        favoured[voted_row] *= odds
        favoured[:, voted_column] *= odds
        # The answers that keep a mention off a list are many, and must not lose by being split.
        # A vote's favour alone does not put an organism on one.
        is_unlikely = organism and table[LISTED].sum() < 1 / 2
        if is_unlikely or favoured[LISTED].sum() < favoured.sum() / 2:
            favoured[LISTED] = 0
        row, column = divmod(int(favoured.argmax()), len(STATUSES))

        def answer(vote: Answer, values: Sequence[Any], chosen: int, axis: int) -> Answer:
            is_default = chosen == 0  # affirmed or present, which no word need say
            if values[chosen] == vote.value:
                return vote
            position = None if is_default else self._decisive(features, around, chosen, axis)
            return Answer(values[chosen], None if position is None else around.written(position))

        return Verdict(
            answer(votes.assertion, ASSERTIONS, row, axis=2),
            answer(votes.status, STATUSES, column, axis=1),
            round(float(table[row, column]), 3),
        )

    def _decisive(
        self, features: Features, around: Surroundings, chosen: int, axis: int
    ) -> int | None:
        """Return the position of the word without which the chosen value is least likely."""
        rows, known = rows_of(features, self.hashes)
        origins = list(compress(features.values(), known))
        words = sorted({at for at in origins if at is not None and around.is_word(at)})
        if not words:
            return None
        without = np.array(words)[:, None] != np.array([-1 if at is None else at for at in origins])
        sums = np.tensordot(without.astype(np.float32), self.vectors[rows].astype(np.float32), 1)
        return words[int(self._forward(sums).sum(axis=axis)[:, chosen].argmin())]

    def _forward(self, sums: NDArray[Any]) -> Floats:
        """Return a table of probabilities for each row of summed vectors."""
        inputs = (sums * self.scale).astype(np.float32).swapaxes(0, 1)
        hidden = np.maximum(inputs @ self.hidden[:, :-1] + self.hidden[:, -1:], 0)
        logits = hidden @ self.output[:, :-1] + self.output[:, -1:]
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        shares: Floats = (odds / odds.sum(axis=2, keepdims=True)).mean(axis=0)
        return shares.reshape(-1, len(ASSERTIONS), len(STATUSES))


def _allowed(values: Sequence[str], vote: Answer) -> list[bool]:
    return [value == vote.value or not vote.is_final for value in values]


@cache
def bundled() -> ContextModel:
    return ContextModel.load(BUNDLED)
