"""What `review` draws, and how it reads keys and lines."""

import re
import sys
from collections.abc import Iterable

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from taxalink.core import Code
from taxalink.kb import NotInKbError, Store
from taxalink.models.discovery.review import Item

_LINEAGE_RANKS = ("superkingdom", "domain", "kingdom", "class", "order", "family")
# Control characters would command the terminal, and bidirectional ones reorder the line.
_NOT_SHOWN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
ALTERNATIVE_KEYS = tuple("123456789")


class Screen:
    """The display. It prints to stdout, since it quotes notes, and never reads text as markup."""

    def __init__(self, kb: Store) -> None:
        self._kb = kb
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._interactive = sys.stdin.isatty()

    def show(self, item: Item, number: int, total: int) -> None:
        notes = f"in {item.notes} note{'s' * (item.notes != 1)}"
        self._console.print()
        self._console.rule(Text(f"{number} of {total}"), align="left", style="dim")
        self._console.print(Text.assemble(_text(item.name, "bold"), "  ", notes), end="\n\n")
        for each in item.excerpts:
            # Without styles, as in a pipe, marks show where the name is.
            name = each.name if self._console.color_system else f"»{each.name}«"
            parts = _text(each.before), _text(name, "bold reverse"), _text(each.after)
            self._rows([("•", Text.assemble(*parts, _text(f" ({each.note})", "dim")))])
        if item.excerpts:
            self._console.print()
        proposed = item.proposed
        first = ("a", self._taxon(proposed)) if proposed else ("", Text("No code is proposed."))
        others = zip(ALTERNATIVE_KEYS, map(self._taxon, item.alternatives), strict=False)
        self._rows([first, *others])

    def show_keys(self, *lines: Iterable[tuple[str, str]]) -> None:
        self._console.print()
        for line in lines:
            keys = (Text.assemble((key, "bold cyan"), " ", meaning) for key, meaning in line)
            self._console.print(Text("  ").join(keys))

    def tell(self, message: str, style: str = "") -> None:
        self._console.print(_text(message, style))

    def key(self) -> str:
        """Read one key from a terminal, or a line from a pipe. Raise EOFError at the end."""
        if not self._interactive:
            return _line()
        if not (key := typer.getchar()):  # the terminal is gone
            raise EOFError
        return key

    def ask(self, question: str) -> str:
        self._console.print(Text(f"{question}: ", "bold"), end="" if self._interactive else "\n")
        return _line()

    def _rows(self, rows: Iterable[tuple[str, Text]]) -> None:
        table = Table.grid(padding=(0, 1))
        table.add_column(style="bold cyan", width=1)
        table.add_column(overflow="fold")
        for row in rows:
            table.add_row(*row)
        self._console.print(table)

    def _taxon(self, code: Code) -> Text:
        name = self._kb.describe(code)
        try:
            lineage = self._kb.lineage(code)
        except NotInKbError:
            lineage = []
        above = [t.name for t in lineage if t.rank in _LINEAGE_RANKS and t.name != name]
        path = " > ".join(above[-4:])
        return Text.assemble(_text(f"{code} {name}"), "  ", _text(path, "dim"))


def _text(text: str, style: str = "") -> Text:
    return Text(_NOT_SHOWN.sub(" ", text), style)


def _line() -> str:
    if not (line := sys.stdin.buffer.readline()):
        raise EOFError
    return line.decode(sys.stdin.encoding, "replace").strip()
