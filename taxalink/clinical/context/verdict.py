"""A mention's assertion and status, with the evidence for each."""

from typing import Any, NamedTuple

from taxalink.core import Assertion, Status

ASSERTIONS = (Assertion.AFFIRMED, Assertion.NEGATED, Assertion.UNCERTAIN)
STATUSES = tuple(Status)
LAYOUT = "layout"


class Answer(NamedTuple):
    """The value of one attribute."""

    value: Assertion | Status
    words: str | None = None
    """The note's words that decided it, if any did."""
    source: str = ""
    """The id of the rule that decided it, or `LAYOUT`."""
    is_final: bool = False
    """Whether the model must accept it, as it does a form's answer or a user's function's."""


class Verdict(NamedTuple):
    assertion: Answer
    status: Answer
    confidence: float | None = None

    @property
    def cell(self) -> tuple[int, int]:
        """The row and the column of these answers in the model's table of probabilities."""
        return ASSERTIONS.index(self.assertion.value), STATUSES.index(self.status.value)

    @property
    def is_settled(self) -> bool:
        """Whether the layout has left nothing to the model."""
        return self.confidence is not None or self.assertion.value == Assertion.UNKNOWN

    def attributes(self) -> dict[str, Any]:
        return {
            "assertion": self.assertion.value,
            "cue": self.assertion.words,
            "status": self.status.value,
            "status_cue": self.status.words,
            "context_confidence": self.confidence,
        }
