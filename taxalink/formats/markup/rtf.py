"""RTF as plain text.

striprtf decodes the characters, and knows nothing of deleted text, symbol fonts or a table's shape.
So the source is first rewritten without the deleted text, and with marks that survive decoding.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from striprtf.striprtf import PATTERN, font_table_group, remove_pict_groups, rtf_to_text

from taxalink.formats.markup.grid import MOST_COLUMNS, table_text
from taxalink.formats.markup.symbols import EMPTY_BOX, TICKED_BOX, drawn, is_symbol_font
from taxalink.support.errors import TaxalinkError

# Unicode sets these noncharacters aside for a program's own use.
_CELL, _ROW, _LINE_IN_CELL = "\ufdd0", "\ufdd1", "\ufdd2"
_HIDING = ("deleted", "strike", "striked", "v")
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{[^{}]*\}|\s)*+([^;{}\\]+)")
_SYMBOL_FIELD = re.compile(
    r'\{\\\*\\fldinst[^{}"]{0,80}\{?[^{}"]{0,200}?SYMBOL (\d{1,3}) \\\\f "([^"]{1,30})"'
)
_CHECK_BOX = re.compile(
    r"\{\\\*\\fldinst(?=.{0,300}?FORMCHECKBOX.{0,1500}?\\formfield([^*]*))", re.DOTALL
)
_TICKED = re.compile(r"\\ffres1(?!\d)|\\ffres25.*\\ffdefres1", re.DOTALL)
_LIST_MARK = re.compile(r"\\pntext\b")  # striprtf drops a list's numbers with this group


@dataclass(frozen=True)
class _Format:
    """The formatting in force, which the end of a group restores."""

    hidden_by: frozenset[str] = frozenset()
    font: str = ""
    in_table: bool = False


def rtf_text(source: str) -> str:
    edges: list[list[int]] = []
    try:
        source = remove_pict_groups(source)  # type: ignore[no-untyped-call]
        marked = "".join(_marked(_with_fields(source), edges))
        text: str = rtf_to_text(marked, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, LookupError, OverflowError):
        raise TaxalinkError("its RTF is damaged. Save it again, or as plain text.") from None
    # RTF stores an emoji as the two halves of a UTF-16 pair.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "\n".join(_lines(text, edges))


def _with_fields(source: str) -> str:
    """Put the character that a symbol or a check box shows before its field's instructions."""
    source = _SYMBOL_FIELD.sub(lambda m: drawn(chr(int(m[1])), m[2]) + m[0], source)
    source = _CHECK_BOX.sub(
        lambda m: (TICKED_BOX if _TICKED.search(m[1]) else EMPTY_BOX) + m[0], source
    )
    return _LIST_MARK.sub(r"\\listtext", source)


def _marked(source: str, edges: list[list[int]]) -> Iterator[str]:
    """Yield the source to decode, and append to `edges` where each row's cells end."""
    table = font_table_group(source)  # type: ignore[no-untyped-call]
    fonts = {number: name for number, name in _FONT.findall(table) if is_symbol_font(name)}
    now, outer, row = _Format(), list[_Format](), list[int]()
    after_table = source.find(table) + len(table)
    yield source[:after_table]
    for token in PATTERN.finditer(source, after_table):
        word, value, byte, sign, brace, character = token.groups()
        if brace == "{":
            outer.append(now)
        elif brace:
            now = outer.pop() if outer else now
        elif word in _HIDING:
            hidden_by = now.hidden_by - {word} if value == "0" else now.hidden_by | {word}
            now = replace(now, hidden_by=hidden_by)
        elif word == "plain":
            now = _Format(in_table=now.in_table)
        elif word == "f":
            now = replace(now, font=fonts.get(value, ""))
        elif word in ("intbl", "pard", "trowd", "row"):
            now = replace(now, in_table=word in ("intbl", "trowd"))
        if word == "trowd":
            row = []
        elif word == "cellx":
            row.append(int(value))
        if word == "row":
            edges.append(row)
            yield _ROW
        elif word == "cell":
            yield _CELL
        elif now.in_table and word in ("par", "line", "nestrow"):
            yield _LINE_IN_CELL
        elif word == "nestcell":
            yield "\t"
        elif now.hidden_by and (byte or character or word == "u" or sign in ("\\", "{", "}")):
            continue
        elif now.font and (byte or character):
            yield drawn(character or chr(int(byte, 16)), now.font)
        elif now.font and word == "u" and value:
            yield f"\\u{ord(drawn(chr(int(value) % 2**16), now.font))} "
        else:  # a control word must not run into the text that now follows it
            yield f"\\{word}{value or ''} " if word else token[0]


def _lines(text: str, edges: list[list[int]]) -> Iterator[str]:
    shapes = iter(edges)
    for line in text.split("\n"):
        *rows, rest = line.split(_ROW)
        cells = [row.replace(_LINE_IN_CELL, "\n").split(_CELL)[:-1] or [row] for row in rows]
        if cells:
            yield table_text(_on_one_grid(cells, [next(shapes, []) for _ in cells]))
        if rest or not cells:
            yield rest.replace(_CELL, "\t").replace(_LINE_IN_CELL, "\n")


def _on_one_grid(rows: list[list[str]], edges: list[list[int]]) -> Iterator[list[str]]:
    """A merged cell is only a wider one, so give it the empty places that it covers."""
    widest = max(edges, key=len)[:MOST_COLUMNS]
    for cells, own in zip(rows, edges, strict=True):
        if len(own) != len(cells) or not set(own) <= set(widest):
            yield cells
            continue
        ends = [widest.index(edge) for edge in own]
        widths = (end - before for before, end in zip([-1, *ends], ends, strict=False))
        yield [c for cell, n in zip(cells, widths, strict=True) for c in [cell, *[""] * (n - 1)]]
