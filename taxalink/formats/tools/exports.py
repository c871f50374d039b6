"""Reading an annotation tool's export, as gold or as notes."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from taxalink.core import Document
from taxalink.core.document import HALF_A_PAIR
from taxalink.formats.record import RecordLayout
from taxalink.formats.source import JSON_LINES
from taxalink.formats.tally import Tally
from taxalink.formats.tools import doccano, label_studio, prodigy
from taxalink.formats.tools.tasks import Task
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import File, Piped, read_lines

_TOOLS = {"Label Studio": label_studio, "Prodigy": prodigy, "doccano": doccano}
_SUFFIXES = (".json", ".zip", *JSON_LINES)
_FAULTS = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
_LARGEST_MEMBER = 10**9  # bytes
_RECORDS_TRIED = 200
_ANSWERS = re.compile(rb'"(annotations|annotation_id|answer|Comments|checked)": ?[^\s\\]')


def tool_of(path: Path) -> str | None:
    """Return the name of the tool whose file this is, judging by its first records."""
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return None
    with suppress(TaxalinkError):
        for _, record in islice(_records(path), _RECORDS_TRIED):
            if isinstance(record, dict) and "mentions" not in record:
                for name in (name for name, tool in _TOOLS.items() if tool.is_task(record)):
                    return name
    return None


def holds_answers(path: Path) -> bool:
    """Return whether a file begins like one that has a person's annotations."""
    with path.open("rb") as file:
        return path.suffix.lower() in _SUFFIXES and bool(_ANSWERS.search(file.read(1_000_000)))


def tasks_in(path: Path, tool: str) -> Iterator[tuple[str, Task]]:
    """Yield each task with its place. One with no name is numbered, and its repeats with it."""
    numbers: dict[int, int] = {}
    for place, record in _records(path):
        try:
            for task in _TOOLS[tool].tasks(record):
                text = HALF_A_PAIR.sub("\ufffd", task.text)
                number = numbers.setdefault(hash(text), len(numbers) + 1)
                yield place, replace(task, name=task.name or f"{path.stem}-{number}", text=text)
        except IndexError:
            raise TaxalinkError(f"{place}: a span does not fit the text. Mark it again.") from None
        except _FAULTS:
            raise TaxalinkError(f"{place}: not a text with spans as {tool} exports it.") from None


def gold_of(path: Path, tasks: Iterable[tuple[str, Task]]) -> list[Document]:
    """Return a document for each note that has an annotation, and log what was left out."""
    tally, notes = Tally(), dict[str, list[tuple[str, Task]]]()
    for place, task in tasks:
        if task.left_out:
            tally.add(task.left_out, place)
        else:
            notes.setdefault(str(task.name), []).append((place, task))
    documents = [_merged(own, tally) for own in notes.values()]
    tally.log()
    if not documents:
        raise TaxalinkError(f"{path}: no task in it is annotated. Submit some, and export again.")
    return documents


def _merged(annotations: list[tuple[str, Task]], tally: Tally) -> Document:
    """Return a note's best whole annotation, or else all its answers on single spans."""
    place, first = annotations[-1]
    if any(task.text != first.text for _, task in annotations):
        raise TaxalinkError(f"{place}: an earlier task has this name and another text. Rename one.")
    whole = [task for _, task in annotations if task.checked is None]
    if whole[1:]:
        tally.add(
            "Notes with several annotations, of which the last or the true one is used", place
        )
    used = sorted(whole, key=lambda task: task.rank)[-1:] or [task for _, task in annotations]
    try:
        spans = {(s["start"], s["end"], s["label"]): s for task in used for s in task.spans}
        mentions = tuple(RecordLayout().mention(spans[key]) for key in sorted(spans))
    except (TaxalinkError, ValueError) as error:
        problem = error if isinstance(error, TaxalinkError) else "no known assertion or status."
        raise TaxalinkError(f"{place}: a span has something that is {problem}") from None
    checked = None if whole else tuple(each for task in used for each in task.checked or ())
    return Document(str(first.name), first.text, mentions, checked=checked)


def _records(path: Path) -> Iterator[tuple[str, Any]]:
    for file in _unzipped(path) if path.suffix.lower() == ".zip" else [path]:
        lines, place = read_lines(file), str(file)
        try:
            for number, line in enumerate(lines, 1):
                if line.lstrip().startswith("["):
                    listed = json.loads(line + "".join(lines))
                    yield from ((f"{file}, task {n}", each) for n, each in enumerate(listed, 1))
                elif line.strip():
                    place = f"{file}, line {number}"
                    yield place, json.loads(line)
        except _FAULTS:
            raise TaxalinkError(f"{place}: this is not valid JSON. Export it again.") from None


def _unzipped(path: Path) -> Iterator[File]:
    """Yield the files of doccano's download, which has one for each annotator."""
    try:
        with ZipFile(path) as archive:
            for member in archive.infolist():
                hidden = Path(member.filename).name.startswith(".")
                if member.filename.lower().endswith(JSON_LINES) and not hidden:
                    if member.file_size > _LARGEST_MEMBER:
                        raise TaxalinkError(f"{path}: this holds over 1 GB. Unpack it first.")
                    yield Piped(f"{path}/{member.filename}", archive.read(member))
    except (BadZipFile, RuntimeError):
        raise TaxalinkError(f"{path}: this archive cannot be read. Download it again.") from None
