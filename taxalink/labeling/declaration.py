"""What labeling functions and attributes share: a user's code, and where it was declared."""

import inspect
import sys
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from types import FrameType
from typing import TypeVar

from taxalink.core import Label
from taxalink.core.labels import InvalidLabelError
from taxalink.kb.database import StorageError
from taxalink.lexicon.note import Note
from taxalink.support.errors import FunctionError, ResourceError, TaxalinkError, UsageError
from taxalink.support.stopping import check_not_stopped
from taxalink.support.threads import printing_to

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Declaration:
    name: str
    """If empty, the function is named after its variable in a file, or its place in a list."""
    summary: str
    file: str
    line: int
    built_in: bool = False
    """Whether it is one of the language's own functions."""

    def error(self, problem: str, line: int | None = None) -> FunctionError:
        return FunctionError(f"{self.file}, line {line or self.line}: {self.name} {problem}")

    def run(self, note: Note, call: Callable[[], T]) -> T:
        """Return `call()`. An exception becomes an error with the line, and none of the note."""
        try:
            # A print left in for debugging must not end up among the results.
            with nullcontext() if self.built_in else printing_to(sys.stderr):
                return call()
        except StorageError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.file]
            unknown = f"raised {type(error).__name__} {where(note)}. Correct that line."
            problem = str(error) if isinstance(error, UsageError) else unknown
            fault = self.error(problem, lines[-1] if lines else None)
            if isinstance(error, OSError | MemoryError):
                fault = ResourceError(*fault.args)
        finally:
            check_not_stopped()  # a stop signal that the function caught is not its fault
        raise fault  # out here, so that it is not chained to a message that may quote the note

    def require_arguments(self, rule: Callable[..., object], names: str) -> None:
        try:
            inspect.signature(rule).bind(None, None)
        except TypeError:
            raise self.error(f"must take two arguments. Write them as ({names}).") from None


def where(note: Note) -> str:
    return f"on the note '{note.document.name}'" if note.document.name else "on the text"


def first_line(rule: Callable[..., object]) -> str:
    return (inspect.getdoc(rule) or "").partition("\n")[0]


def read_label(label: object, *, linked: bool = False) -> Label:
    problem = 'the label is missing. Give one first, such as "SPECIES".'
    if isinstance(label, str):
        try:
            return Label(label, linked=linked)
        except InvalidLabelError as error:
            problem = f"{label!r} is {error}"
    raise error_here(problem)


def error_here(problem: str) -> TaxalinkError:
    file, line = caller()
    return TaxalinkError(f"{file}, line {line}: {problem}")


def caller() -> tuple[str, int]:
    """Return the file and line of the current declaration: the first outside our own functions."""
    frame = inspect.currentframe()
    while frame and frame.f_back and _is_our_function(frame):
        frame = frame.f_back
    assert frame
    return frame.f_code.co_filename, frame.f_lineno


def _is_our_function(frame: FrameType) -> bool:
    ours = frame.f_globals.get("__name__", "").startswith("taxalink.")
    return bool(ours) and frame.f_code.co_name != "<module>"
