"""What `review` and `audit` draw with, and how they read keys and lines."""

import re
import sys
from collections.abc import Callable, Iterable

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from taxalink.kb.database import StorageError
from taxalink.support.errors import TaxalinkError

# Control characters would command the terminal, and bidirectional ones reorder the line.
_NOT_SHOWN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
UNDO_OR_QUIT = [("u", "undo"), ("q", "quit")]


class Screen:
    """The display. It prints to stdout, since it quotes notes, and never reads text as markup."""

    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._interactive = sys.stdin.isatty()
        self.print = self._console.print

    def begin(self, number: int, total: int, about: str = "") -> None:
        self.print()
        self._console.rule(shown(f"{number} of {total} {about}".strip()), align="left", style="dim")

    def marked(self, name: str) -> Text:
        """Return a name that stands out. Without styles, as in a pipe, marks show where it is."""
        return shown(name if self._console.color_system else f"»{name}«", "bold reverse")

    def rows(self, rows: Iterable[tuple[str, Text]]) -> None:
        table = Table.grid(padding=(0, 1))
        table.add_column(style="bold cyan", width=1)
        table.add_column(overflow="fold")
        for row in rows:
            table.add_row(*row)
        self.print(table)

    def show_keys(self, *lines: Iterable[tuple[str, str]]) -> None:
        self.print()
        for line in lines:
            keys = (Text.assemble((key, "bold cyan"), " ", meaning) for key, meaning in line)
            self.print(Text("  ").join(keys))

    def tell(self, message: str, style: str = "") -> None:
        self.print(shown(message, style))

    def key(self) -> str:
        """Read one key from a terminal, or a line from a pipe. Raise EOFError at the end."""
        if not self._interactive:
            return _line()
        if not (key := typer.getchar()):  # the terminal is gone
            raise EOFError
        return key

    def ask(self, question: str, use: Callable[[str], None]) -> None:
        """Repeat the question until `use` accepts the answer, or the answer is empty."""
        prompt = Text(f"{question} (empty to go back): ", "bold")
        while True:
            self.print(prompt, end="" if self._interactive else "\n")
            if not (typed := _line()):
                return self.tell("Nothing changed. Press a key.")
            if self.attempt(use, typed):
                return

    def attempt(self, action: Callable[[str], None], typed: str) -> bool:
        """Run the action, and return whether it succeeded. Show a typing mistake as a message."""
        try:
            action(typed)
        except StorageError:
            raise
        except TaxalinkError as error:
            self.tell(str(error), "red")
            return False
        return True


def shown(text: str, style: str = "") -> Text:
    return Text(_NOT_SHOWN.sub(" ", text), style)


def _line() -> str:
    if not (line := sys.stdin.buffer.readline()):
        raise EOFError
    return line.decode(sys.stdin.encoding, "replace").strip()
