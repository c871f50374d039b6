"""What `audit` shows, and what each key does."""

from contextlib import suppress

from rich.text import Text

from taxalink.commands.screen import UNDO_OR_QUIT, Screen, shown
from taxalink.core import Label, Mention
from taxalink.core.tokens import Tokens
from taxalink.pipeline.audit.questions import Kind, Question
from taxalink.pipeline.audit.session import Audit
from taxalink.support.errors import TaxalinkError

_MENTION_KEYS = "123456789abcdefghijkloprstvwxz"
_CONTEXT = 150  # characters on each side of a mention that is asked alone


class Dialogue:
    def __init__(self, audit: Audit) -> None:
        self._audit, self._screen = audit, Screen()
        self._mentions: dict[Mention, bool] = {}
        """The current question's mentions, each with whether it is taken as right."""

    def run(self) -> None:
        """Act on each key until `q` or the end of input."""
        self._begin()
        with suppress(EOFError):
            while (key := self._screen.key().strip().lower()) != "q":
                if key == "u":
                    undone = self._audit.undo()
                    self._screen.tell("Undone." if undone else "Nothing to undo.", "yellow")
                    self._begin()
                elif key and (question := self._audit.current):
                    self._act(question, key)

    def _act(self, question: Question, key: str) -> None:
        numbered = dict(zip(_MENTION_KEYS, self._mentions, strict=False))
        if key in ("y", "n"):
            self._audit.answer(m for m, right in self._mentions.items() if right and key == "y")
            return self._begin()
        if question.kind == Kind.MENTION or key not in ("m", *numbered):
            return self._screen.tell("That key does nothing here.", "red")
        if key == "m":
            self._screen.ask("The words that were missed", lambda typed: self._add(question, typed))
        else:
            self._mentions[numbered[key]] ^= True
        self._show(question)

    def _add(self, question: Question, typed: str) -> None:
        """Mark each unmarked use of the typed words in the sentence."""
        tokens, wanted = Tokens(question.text), Tokens(typed).keys
        places = [
            (question.start + tokens.starts[at], question.start + tokens.ends[at + len(wanted) - 1])
            for at in range(len(tokens))
            if wanted and tokens.keys[at : at + len(wanted)] == wanted
        ]
        if not places:
            raise TaxalinkError("the sentence lacks those words. Type them as it has them.")
        label = self._label()
        marked = {(m.start, m.end, m.label): m for m in self._mentions}
        for start, end in places:
            new = Mention(start, end, label, question.note.text[start:end])
            self._mentions[marked.get((start, end, label), new)] = True

    def _label(self) -> Label:
        labels = dict(zip(_MENTION_KEYS, self._audit.labels, strict=False))
        key = "1" if len(labels) == 1 else ""
        while key not in labels:
            self._screen.show_keys(labels.items())
            key = self._screen.key().strip().lower()
        return labels[key]

    def _begin(self) -> None:
        if question := self._audit.current:
            self._mentions = dict.fromkeys(question.mentions, True)
            self._show(question)
        else:
            self._screen.tell("No question is left.", "bold")
            self._screen.show_keys(UNDO_OR_QUIT)

    def _show(self, question: Question) -> None:
        audit, screen = self._audit, self._screen
        screen.begin(audit.answered + 1, len(audit.questions), question.note.name)
        screen.print(self._marked(question))
        if question.kind == Kind.MENTION:
            label = question.mentions[0].label
            screen.show_keys([("y", f"it is exactly one {label}"), ("n", "no"), *UNDO_OR_QUIT])
            return
        screen.rows(
            (
                key,
                Text.assemble(
                    shown(m.text, "" if ok else "strike"), f"  {m.label if ok else 'wrong'}"
                ),
            )
            for key, (m, ok) in zip(_MENTION_KEYS, self._mentions.items(), strict=False)
        )
        some = bool(self._mentions)
        screen.show_keys(
            [("y", "these are all" if some else f"it has no {' or '.join(audit.labels)}")],
            [("m", "one was missed"), *[("1-9", "that one is wrong"), ("n", "it has none")] * some],
            UNDO_OR_QUIT,
        )

    def _marked(self, question: Question) -> Text:
        """Return the question's text with its mentions marked. A lone one gets the words around."""
        text, start, end = question.note.text, question.start, question.end
        if question.kind == Kind.MENTION:
            start, end = max(0, start - _CONTEXT), end + _CONTEXT
        parts = []
        for m in sorted(self._mentions, key=lambda m: (m.start, -m.end)):
            if m.start >= start and self._mentions[m]:
                parts += [shown(text[start : m.start]), self._screen.marked(m.text)]
                start = m.end
        return Text.assemble(*parts, shown(text[start:end].rstrip()), "\n")
