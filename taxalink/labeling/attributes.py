"""Declaring attributes of one's own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from taxalink.core import Attribute, Label, Mention
from taxalink.formats.record import is_reserved
from taxalink.labeling.declaration import Declaration, caller, first_line, read_label, where
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.support.errors import UsageError

AttributeRule = Callable[[Note, Span], Any]


@dataclass(frozen=True, kw_only=True)
class AttributeFunction(Declaration):
    attribute: Attribute[Any]
    labels: frozenset[Label]
    """The labels whose mentions get the attribute. If it is empty, all do."""
    rule: AttributeRule

    def apply(self, note: Note, mention: Mention) -> Mention:
        if self.labels and mention.label not in self.labels:
            return mention
        span = note.span(mention.start, mention.end)
        span = replace(span, code=mention.code, label=mention.label)
        value = self.run(note, lambda: self._parsed(note, self.rule(note, span)))
        return mention.with_attributes(**{self.name: value})

    def _parsed(self, note: Note, value: Any) -> Any:
        attribute = self.attribute
        if attribute.several and isinstance(value, Iterable) and not isinstance(value, str):
            # A set's order depends on the hash seed.
            listed = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
            value = [self._plain(note, each) for each in listed]
        else:
            value = self._plain(note, value)
        try:
            return attribute.parse(value)
        except (ValueError, TypeError):
            wanted = " or ".join(attribute.values) or f"of the kind {attribute.kind.__name__}"
            raise UsageError(f"gave a value that is not {wanted} {where(note)}.") from None

    def _plain(self, note: Note, value: object) -> object:
        if isinstance(value, Span | str) and not issubclass(kind := self.attribute.kind, str):
            # "1.200" may be 1.2 or 1200, and only the function's author knows which.
            raise UsageError(f"gave text {where(note)}. Turn it into the kind {kind.__name__}.")
        return note.text(value) if isinstance(value, Span) else value


def attribute(
    *labels: str,
    kind: type = str,
    values: Iterable[str] = (),
    several: bool = False,
    name: str | None = None,
) -> Callable[[AttributeRule], AttributeFunction]:
    """Turn `rule(doc, span)` into an attribute of the mentions with these labels, or of all.

    It returns None, a value of `kind`, or for text a span; with `several`, a list of those.
    `values` lists all that it may return.
    """
    checked = frozenset(map(read_label, labels))

    def declare(rule: AttributeRule) -> AttributeFunction:
        (file, line), called = caller(), name or rule.__name__
        typed = isinstance(kind, type) and (
            kind in (str, int, float, bool) or issubclass(kind, StrEnum)
        )
        function = AttributeFunction(
            name=called,
            summary=first_line(rule),
            file=file,
            line=line,
            attribute=Attribute(
                kind if typed else str, values=values, several=several, name=called
            ),
            labels=checked,
            rule=rule,
        )
        function.require_arguments(rule, "doc, span")
        if not typed:
            raise function.error("has a kind that no table holds. Give str, int, float or bool.")
        if not called.isidentifier() or is_reserved(called):
            raise function.error("is not one word, or is a field of every result. Rename it.")
        return function

    return declare
