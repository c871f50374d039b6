"""What each key does in `review`."""

from collections.abc import Callable
from contextlib import suppress

from taxalink.commands.kb.changes import typed_taxon
from taxalink.commands.review_screen import ALTERNATIVE_KEYS, Screen
from taxalink.core import HOMO_SAPIENS, Code
from taxalink.core.tokens import name_key
from taxalink.kb.database import StorageError
from taxalink.kb.records import OWN_TOPIC
from taxalink.models.discovery.review import Item, Review
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.support.errors import TaxalinkError

_UNDO_OR_QUIT = [("u", "undo"), ("q", "quit")]


class Dialogue:
    def __init__(self, review: Review, kb: KnowledgeBase) -> None:
        self._review, self._kb, self._screen = review, kb, Screen(kb)

    def run(self) -> None:
        """Act on each key until `q` or the end of input."""
        self._show()
        with suppress(EOFError):
            while (key := self._screen.key()) not in ("q", "Q"):
                shown = self._review.current
                self._attempt(self._answer, key)
                if self._review.current is not shown:
                    self._show()

    def _show(self) -> None:
        if not (item := self._review.current):
            self._screen.tell("That was the last name.", "bold")
            self._screen.show_keys(_UNDO_OR_QUIT)
            return
        done = len(self._review.decisions)
        self._screen.show(item, done + 1, done + len(self._review.pending()))
        accept = [("a", "accept")] * bool(item.proposed)
        numbers = "/".join(ALTERNATIVE_KEYS[: len(item.alternatives)])
        pick = [(numbers, "pick")] * bool(numbers)
        everyday = [("e", "accept as an everyday word")] * bool(item.proposed)
        self._screen.show_keys(
            [*accept, *pick, ("p", "person"), ("c", "type a taxon"), ("w", "reword")],
            [*everyday, ("o", "everyday word, type a taxon")],
            [("r", "reject"), ("s", "skip"), *_UNDO_OR_QUIT],
        )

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
            case "a" | "e" if item.proposed:
                self._accept(item, item.proposed, ordinary=key == "e")
            case "a" | "e":
                self._screen.tell("No code is proposed. Press c or o to type a taxon.", "red")
            case _ if key in alternatives:
                self._accept(item, alternatives[key])
            case "p":
                self._accept(item, HOMO_SAPIENS)
            case "c" | "o":
                self._ask(
                    "Taxon, by name or id",
                    lambda typed: self._accept(item, *typed_taxon(self._kb, typed), key == "o"),
                )
            case "w":
                self._ask("Name, in the singular", self._review.reword)
            case "r":
                self._review.reject()
                self._screen.tell(f"Rejected {item.suggestion.name}.", "green")
            case "s":
                self._review.skip()
                self._screen.tell(f"Skipped {item.name}.")
            case _:
                self._screen.tell("That key does nothing here.", "red")

    def _accept(
        self, item: Item, code: Code, topic: str = OWN_TOPIC, ordinary: bool = False
    ) -> None:
        replaced = self._review.accept(code, ordinary=ordinary, topic=topic)
        meaning = f"{code} {self._kb.describe(code)}" + ", where the context supports it" * ordinary
        self._screen.tell(f"Accepted {item.name} as {meaning}.", "green")
        if replaced:
            self._screen.tell(f"The suggested form, {item.suggestion.name}, is rejected.")
        for other in self._kb.named(name_key(item.name))[:1]:
            if other.in_lexicon and self._kb.current(other.code) != self._kb.current(code):
                self._screen.tell(f"It overrules {other.code} {self._kb.describe(other.code)}.")

    def _ask(self, question: str, use: Callable[[str], None]) -> None:
        """Repeat the question until `use` accepts the answer, or the answer is empty."""
        while typed := self._screen.ask(f"{question} (empty to go back)"):
            if self._attempt(use, typed):
                return
        self._screen.tell("Nothing changed. Press a key.")

    def _attempt(self, action: Callable[[str], None], typed: str) -> bool:
        """Run the action, and return whether it succeeded. Show a typing mistake as a message."""
        try:
            action(typed)
        except StorageError:
            raise
        except TaxalinkError as error:
            self._screen.tell(str(error), "red")
            return False
        return True
