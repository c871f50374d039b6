"""Declaring labeling functions."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from taxalink.corpus import Label
from taxalink.errors import TaxalinkError
from taxalink.labeling.errors import FunctionError
from taxalink.labeling.note import Rule
from taxalink.threads import cached_property

_BUILT_IN = Path(__file__).with_name("es")
_PACKAGE = re.compile(r"taxalink\.(?!labeling\.es\b)")


@dataclass(frozen=True)
class LabelingFunction:
    name: str
    """Empty until the variable that holds it in a file of functions names it."""
    label: Label | None
    """None if each of its spans has its own."""
    rule: Rule
    summary: str
    file: str
    line: int
    trusted: bool = False
    """Its votes are believed, whatever the aggregator or a tagger makes of them."""

    @cached_property
    def built_in(self) -> bool:
        return Path(self.file).parent == _BUILT_IN

    def error(self, problem: str, line: int | None = None) -> FunctionError:
        return FunctionError(f"{self.file}, line {line or self.line}: {self.name} {problem}")


def labeling_function(
    label: str, *, name: str | None = None, trusted: bool = False
) -> Callable[[Rule], LabelingFunction]:
    """Turn `rule(doc, kb)`, which yields spans, into a function that votes for them."""
    checked = read_label(label)

    def declare(rule: Rule) -> LabelingFunction:
        summary = (inspect.getdoc(rule) or "").partition("\n")[0]
        function = declared(name or rule.__name__, checked, rule, summary, trusted)
        try:
            inspect.signature(rule).bind(None, None)
        except TypeError:
            raise function.error("must take two arguments. Write them as (doc, kb).") from None
        return function

    return declare


def declared(
    name: str, label: Label | None, rule: Rule, summary: str, trusted: bool = False
) -> LabelingFunction:
    return LabelingFunction(name, label, rule, summary, *_caller(), trusted)


def read_label(label: object) -> Label:
    if isinstance(label, str) and label.upper() in Label.__members__:
        return Label[label.upper()]
    file, line = _caller()
    given = f"{label!r} is not a label" if isinstance(label, str) else "the label is missing"
    raise TaxalinkError(f'{file}, line {line}: {given}. Give "SPECIES" or "HUMAN" first.')


def _caller() -> tuple[str, int]:
    """The place where a function is being declared."""
    frame = inspect.currentframe()
    while frame and frame.f_back and _PACKAGE.match(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
    assert frame
    return frame.f_code.co_filename, frame.f_lineno
