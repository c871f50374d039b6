"""Deciding on suggested names one at a time. Each decision is written to the KB as it is made."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb import Editor, Store
from taxalink.kb.edits import clean_name
from taxalink.kb.live import LiveEditor
from taxalink.kb.records import OWN_TOPIC
from taxalink.models.discovery.concordance import Concordance, Excerpt
from taxalink.models.discovery.suggestions import Suggestion

_EXCERPTS = 3

Change = Callable[[Editor], None]


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SKIPPED = "skipped"


@dataclass(frozen=True, repr=False)  # reprs end up in logs
class Item:
    """A suggestion as it is put to the user."""

    suggestion: Suggestion
    name: str
    """The suggestion's name, or the user's correction of it."""
    notes: int
    excerpts: list[Excerpt]

    @property
    def proposed(self) -> Code | None:
        return next(iter(self.suggestion.codes), None) if self.suggestion.likely else None

    @property
    def alternatives(self) -> list[Code]:
        return self.suggestion.codes[self.suggestion.likely :]


@dataclass(frozen=True)
class Decision:
    item: Item
    verdict: Verdict
    settled: Sequence[str] = field(repr=False)
    """The keys that are not asked about afterwards."""
    undo: Change | None = field(default=None, repr=False)


class Review:
    """A review in progress. `current` is the item to decide on, or None when there are no more."""

    def __init__(
        self, suggestions: Sequence[Suggestion], notes: Concordance, kb: Store, live: LiveEditor
    ) -> None:
        self._suggestions = [(name_key(each.name), each) for each in suggestions]
        self._notes, self._kb, self._live = notes, kb, live
        self.decisions: list[Decision] = []
        self.current = self._next()

    def pending(self) -> list[Suggestion]:
        """Return the suggestions still to decide on. An accepted name settles its plural too."""
        settled = {key for decision in self.decisions for key in decision.settled}
        return [each for key, each in self._suggestions if key not in settled]

    def counts(self) -> Counter[Verdict]:
        return Counter(decision.verdict for decision in self.decisions)

    def reword(self, text: str) -> None:
        """Replace the current name's text. Nothing is written until it is accepted."""
        name = clean_name(text)
        excerpts = self._notes.excerpts(name, _EXCERPTS)
        self.current = replace(
            self._item, name=name, notes=self._notes.count(name), excerpts=excerpts
        )

    def accept(self, code: Code | None, *, ordinary: bool = False, topic: str = OWN_TOPIC) -> bool:
        """Add the current name to the KB, and return whether the suggested one was rejected.

        It is rejected if the user reworded the name so that it no longer matches the suggestion.
        """
        name, suggested = self._item.name, self._item.suggestion.name
        language = self._item.suggestion.language
        forms = self._kb.in_language(language).grammar.keys(name)
        replaced = name_key(suggested) not in forms

        def add(editor: Editor) -> None:
            if (label := self._item.suggestion.label).is_own:
                editor.terms(label).add(name, code, ordinary=ordinary, language=language)
            else:
                assert code, "an organism or a person has a code"
                editor.add(name, code, ordinary=ordinary, topic=topic, language=language)
            if replaced:
                self._reject(editor)

        self._record(Verdict.ACCEPTED, self._write(add), forms)
        return replaced

    def reject(self) -> None:
        """Reject the name as it was suggested."""
        self._record(Verdict.REJECTED, self._write(self._reject))

    def skip(self) -> None:
        self._record(Verdict.SKIPPED)

    def undo(self) -> Decision | None:
        """Take back the last decision, if there is one, and return to its item."""
        if not self.decisions:
            return None
        if undo := self.decisions[-1].undo:
            self._live.apply(undo)
        undone = self.decisions.pop()
        self.current = undone.item
        return undone

    @property
    def _item(self) -> Item:
        assert self.current, "no name is left to decide on"
        return self.current

    def _reject(self, editor: Editor) -> None:
        name, label = self._item.suggestion.name, self._item.suggestion.label
        (editor.terms(label) if label.is_own else editor).reject(name)

    def _write(self, change: Change) -> Change:
        """Make a change to the current name, and return the one that undoes it."""
        label, texts = self._item.suggestion.label, (self._item.name, self._item.suggestion.name)

        def undoable(editor: Editor) -> Change:
            if label.is_own:
                rows = editor.terms(label).snapshot(*texts)
                change(editor)
                return lambda later: later.terms(label).restore(rows, *texts)
            earlier = editor.snapshot(*texts)
            change(editor)
            return lambda later: later.restore(earlier)

        return self._live.apply(undoable)

    def _record(
        self, verdict: Verdict, undo: Change | None = None, forms: Sequence[str] = ()
    ) -> None:
        settled = [name_key(self._item.suggestion.name), *forms]
        self.decisions.append(Decision(self._item, verdict, settled, undo))
        self.current = self._next()

    def _next(self) -> Item | None:
        if not (pending := self.pending()):
            return None
        first = pending[0]
        return Item(first, first.name, first.notes, self._notes.excerpts(first.name, _EXCERPTS))
