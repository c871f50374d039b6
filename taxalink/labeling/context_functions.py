"""Declaring functions of one's own that give a mention its assertion or its status."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from taxalink.core import Assertion, Label, Mention, Status
from taxalink.core.phrase import Phrase, as_phrase
from taxalink.formats.inputs import as_list
from taxalink.labeling.declaration import (
    Declaration,
    caller,
    error_here,
    first_line,
    read_label,
    where,
)
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.support.errors import UsageError

ContextRule = Callable[[Note, Span], str | tuple[str, Span] | None]

_VALUES: dict[str, Assertion | Status] = {
    str(value): value for kind in (Assertion, Status) for value in kind
}
del _VALUES[Assertion.UNKNOWN]
_LONGEST_CUE = 10  # tokens


@dataclass(frozen=True, kw_only=True)
class ContextFunction(Declaration):
    labels: frozenset[Label]
    """The labels whose mentions it is asked about. If it is empty, all are."""
    rule: ContextRule

    def vote(self, note: Note, mention: Mention) -> tuple[Assertion | Status, str | None] | None:
        """Return the value that it gives a mention, with the words that show it, or None."""
        if self.labels and mention.label not in self.labels:
            return None
        span = note.span(mention.start, mention.end)
        span = replace(span, code=mention.code, label=mention.label)

        def asked() -> tuple[Assertion | Status, str | None] | None:
            answer = self.rule(note, span)
            value, words = answer if isinstance(answer, tuple) else (answer, None)
            if value and value not in _VALUES:
                raise UsageError(f"gave a value that is not {' or '.join(_VALUES)} {where(note)}.")
            return (_VALUES[value], note.text(words) if words else None) if value else None

        return self.run(note, asked)


def context_function(*labels: str, name: str = "") -> Callable[[ContextRule], ContextFunction]:
    """Turn `rule(doc, span)` into a function that gives mentions an assertion or a status.

    The rule returns None to abstain, a value such as "negated" or "past", or a pair of a value and
    the span that shows it. Its answer outranks the built-in rules and the model.

    Args:
        *labels: The labels whose mentions it is asked about. Default: all.
        name: The function's name. Default: the rule's.
    """
    checked = frozenset(map(read_label, labels))

    def declare(rule: ContextRule) -> ContextFunction:
        file, line = caller()
        function = ContextFunction(
            name=name or rule.__name__,
            summary=first_line(rule),
            file=file,
            line=line,
            labels=checked,
            rule=rule,
        )
        function.require_arguments(rule, "doc, span")
        return function

    return declare


def cue(
    value: str,
    *,
    before: Phrase | str | None = None,
    after: Phrase | str | None = None,
    reach: int = 5,
    labels: Iterable[str] | str = (),
) -> ContextFunction:
    """Return a function that gives a value to the mentions that have a phrase in their sentence.

    Args:
        value: An assertion or a status, such as "negated" or "past".
        before: A phrase that comes before the mention, whatever its case or accents.
        after: A phrase that comes after it.
        reach: The most tokens between the phrase and the mention.
        labels: The labels whose mentions it is for. Default: all.
    """
    if value not in _VALUES:
        raise error_here(f"a cue's value is one of: {', '.join(_VALUES)}.")
    if not (before or after):
        raise error_here("a cue needs a phrase. Give before=, after= or both.")
    leading, trailing = (as_phrase(phrase) if phrase else None for phrase in (before, after))

    def rule(doc: Note, span: Span) -> tuple[str, Span] | None:
        sentence = doc.sentence_at(span.start)
        start, stop = span.start - reach, span.stop + reach
        left = range(max(sentence.start, start - _LONGEST_CUE), span.start)
        right = range(span.stop, min(sentence.stop, stop + _LONGEST_CUE))
        for phrase, tokens in ((leading, left), (trailing, right)):
            for found in doc.find(phrase, tokens) if phrase and tokens else ():
                if found.stop >= start and found.start <= stop:
                    return value, found
        return None

    function = context_function(*as_list(labels))(rule)
    return replace(function, name="", summary=f"A cue for {value}.")
