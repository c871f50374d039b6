"""A cache of tokenised notes, kept between runs while the user edits labeling functions."""

from taxalink.core import Document
from taxalink.kb import Store
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.votes import Vote, collect_votes
from taxalink.lexicon.note import Note

_MOST_CHARACTERS = 10_000_000  # a tokenised note takes about fifty times its text's memory


class KeptNotes:
    """Keeps each note's tokens and the built-in functions' spans, for one KB."""

    def __init__(self) -> None:
        self._notes: dict[tuple[str, str], Note] = {}
        self._room = _MOST_CHARACTERS
        self._off: set[str] = set()

    def vote(
        self, functions: FunctionSet, document: Document, kb: Store
    ) -> tuple[Note, list[Vote]]:
        # One function builds on another, so switching any off changes what the rest find.
        if (off := {function.name for function in functions.off}) != self._off:
            self._notes, self._room, self._off = {}, _MOST_CHARACTERS, off
        if note := self._notes.get(key := (document.name, document.text)):
            note.forget_results(
                {function.rule for function in functions.declared if function.built_in},
                [function.rule for function in functions.off],
            )
            return note, collect_votes(note, functions, functions.labels)
        note, votes = functions.vote(document, kb)
        if len(document.text) <= self._room:
            self._notes[key], self._room = note, self._room - len(document.text)
        return note, votes
