"""What each key does in `review`."""

from contextlib import suppress

from taxalink.commands.kb.changes import typed_taxon
from taxalink.commands.review_screen import ALTERNATIVE_KEYS, show_item
from taxalink.commands.screen import UNDO_OR_QUIT, Screen
from taxalink.core import HOMO_SAPIENS, Code
from taxalink.core.tokens import name_key
from taxalink.kb.records import OWN_TOPIC
from taxalink.models.discovery.review import Item, Review
from taxalink.pipeline.knowledge_base import KnowledgeBase


class Dialogue:
    def __init__(self, review: Review, kb: KnowledgeBase) -> None:
        self._review, self._kb, self._screen = review, kb, Screen()

    def run(self) -> None:
        """Act on each key until `q` or the end of input."""
        self._show()
        with suppress(EOFError):
            while (key := self._screen.key()) not in ("q", "Q"):
                shown = self._review.current
                self._screen.attempt(self._answer, key)
                if self._review.current is not shown:
                    self._show()

    def _show(self) -> None:
        if not (item := self._review.current):
            self._screen.tell("That was the last name.", "bold")
            self._screen.show_keys(UNDO_OR_QUIT)
            return
        done = len(self._review.decisions)
        self._screen.begin(done + 1, done + len(self._review.pending()))
        show_item(self._screen, item, self._kb)
        label, what = item.suggestion.label, self._kind_of_code(item)
        can_accept = bool(item.proposed or label.is_own)
        accept = [("a", "accept" + " with no code" * bool(what and not item.proposed))] * can_accept
        numbers = "/".join(ALTERNATIVE_KEYS[: len(item.alternatives)])
        pick = [(numbers, "pick")] * bool(numbers) + [("p", "person")] * label.built_in
        everyday = [("e", "accept as an everyday word")] * bool(item.proposed)
        self._screen.show_keys(
            [*accept, *pick, *[("c", f"type a {what}")] * bool(what), ("w", "reword")],
            [*everyday, *[("o", f"everyday word, type a {what}")] * bool(what)],
            [("r", "reject"), ("s", "skip"), *UNDO_OR_QUIT],
        )

    def _kind_of_code(self, item: Item) -> str:
        label = item.suggestion.label
        return "concept" if label in self._kb.terminologies else "taxon" * label.linked

    def _typed(self, item: Item, typed: str) -> tuple[Code, str]:
        if terminology := self._kb.terminologies.get(item.suggestion.label):
            return terminology.resolve(typed), OWN_TOPIC
        return typed_taxon(self._kb, typed)

    def _answer(self, key: str) -> None:
        if (key := key.strip().lower()) == "u":
            undone = self._review.undo()
            told = f"Undone: {undone.verdict} {undone.item.name}." if undone else "Nothing to undo."
            self._screen.tell(told, "yellow")
        elif key and self._review.current:
            self._decide(self._review.current, key)
        elif key:
            self._screen.tell("No name is left. Press u or q.", "red")

    def _decide(self, item: Item, key: str) -> None:
        alternatives = dict(zip(ALTERNATIVE_KEYS, item.alternatives, strict=False))
        match key:
            case "a" | "e" if item.proposed or (key == "a" and item.suggestion.label.is_own):
                self._accept(item, item.proposed, ordinary=key == "e")
            case "a" | "e":
                self._screen.tell("No code is proposed. Press c or o to type a taxon.", "red")
            case _ if key in alternatives:
                self._accept(item, alternatives[key])
            case "p" if item.suggestion.label.built_in:
                self._accept(item, HOMO_SAPIENS)
            case "c" | "o" if what := self._kind_of_code(item):
                self._screen.ask(
                    f"{what.capitalize()}, by name or id",
                    lambda typed: self._accept(item, *self._typed(item, typed), key == "o"),
                )
            case "w":
                self._screen.ask("Name, in the singular", self._review.reword)
            case "r":
                self._review.reject()
                self._screen.tell(f"Rejected {item.suggestion.name}.", "green")
            case "s":
                self._review.skip()
                self._screen.tell(f"Skipped {item.name}.")
            case _:
                self._screen.tell("That key does nothing here.", "red")

    def _accept(
        self, item: Item, code: Code | None, topic: str = OWN_TOPIC, ordinary: bool = False
    ) -> None:
        replaced = self._review.accept(code, ordinary=ordinary, topic=topic)
        meaning = f"{code} {self._kb.describe(code)}" if code else str(item.suggestion.label)
        meaning += ", where the context supports it" * ordinary
        self._screen.tell(f"Accepted {item.name} as {meaning}.", "green")
        if replaced:
            self._screen.tell(f"The suggested form, {item.suggestion.name}, is rejected.")
        for other in self._kb.named(name_key(item.name))[: item.suggestion.label.built_in]:
            if code and other.in_lexicon and self._kb.current(other.code) != self._kb.current(code):
                self._screen.tell(f"It overrules {other.code} {self._kb.describe(other.code)}.")
