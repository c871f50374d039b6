"""An audit's answers, and the folder in which they are kept.

`answers.jsonl` has every answer by its offsets, and no text. The two files of gold are written
from it: `random.jsonl` to score on, and `chosen.jsonl` to train on.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from taxalink.core import Document, Label, Mention
from taxalink.formats.jsonl import jsonl_line, jsonl_records
from taxalink.formats.record import RecordLayout
from taxalink.formats.source import AUDIT_ANSWERS, AUDIT_CHOSEN, AUDIT_RANDOM
from taxalink.pipeline.audit.questions import Kind, Question
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import OPEN, check_target, replacing


class Key(NamedTuple):
    """What an answer is to. It no longer applies if the text changes, or other labels are asked."""

    kind: str
    note: str
    start: int
    end: int
    labels: str
    digest: str


class Answers:
    def __init__(self, folder: Path | None, labels: Iterable[Label], mode: int = OPEN) -> None:
        """Read the folder's answers. With no folder, they are only kept in memory."""
        self._folder, self._labels, self._mode = folder, ",".join(sorted(labels)), mode
        self._spans: dict[Key, list[tuple[int, int, str]]] = {}
        if folder and (folder / AUDIT_ANSWERS).is_file():
            for place, record in jsonl_records(folder / AUDIT_ANSWERS):
                try:
                    spans = [(int(a), int(b), str(label)) for a, b, label in record.pop("right")]
                    self._spans[Key(**record)] = spans
                except (AttributeError, KeyError, TypeError, ValueError):
                    raise TaxalinkError(f"{place}: not an audit's answer. Remove it.") from None
        elif folder:
            check_target(folder, folder=True, empty=True)

    def __len__(self) -> int:
        return len(self._spans)

    def get(self, question: Question) -> list[Mention] | None:
        """Return the mentions that a person gave as right, or None if nobody has answered."""
        if (spans := self._spans.get(self._key(question))) is None:
            return None
        return [Mention(a, b, Label(label), question.note.text[a:b]) for a, b, label in spans]

    def put(self, question: Question, right: Iterable[Mention]) -> None:
        self._spans[self._key(question)] = sorted({(m.start, m.end, str(m.label)) for m in right})

    def remove(self, question: Question) -> None:
        del self._spans[self._key(question)]

    def save(self, random: Sequence[Question], chosen: Sequence[Question]) -> None:
        """Write the answers, and the gold of these answered sentences."""
        if not self._folder:
            return
        self._folder.mkdir(self._mode, exist_ok=True)
        records = (key._asdict() | {"right": spans} for key, spans in self._spans.items())
        self._write(self._folder / AUDIT_ANSWERS, map(json.dumps, records))
        for name, questions in ((AUDIT_RANDOM, random), (AUDIT_CHOSEN, chosen)):
            if questions:
                self._write(self._folder / name, map(_line, self.gold(questions)))
            else:
                (self._folder / name).unlink(missing_ok=True)

    def gold(self, sentences: Iterable[Question]) -> list[Document]:
        """Return the notes of some answered sentences, in which only those count as checked."""
        notes: dict[str, Document] = {}
        for question in sorted(sentences, key=lambda question: question.place):
            name, start, end = question.place
            note = notes.get(name) or Document(name, question.note.text, checked=())
            notes[name] = replace(
                note.with_mentions([*note.mentions, *(self.get(question) or ())]),
                checked=(*(note.checked or ()), range(start, end)),
            )
        return list(notes.values())

    def _key(self, question: Question) -> Key:
        labels = question.mentions[0].label if question.kind == Kind.MENTION else self._labels
        digest = hashlib.sha256(question.text.encode()).hexdigest()[:6]
        return Key(str(question.kind), *question.place, str(labels), digest)

    def _write(self, path: Path, lines: Iterable[str]) -> None:
        with replacing(path, permissions=self._mode) as draft:
            draft.write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


def _line(note: Document) -> str:
    return jsonl_line(note, RecordLayout(), with_text=True)
