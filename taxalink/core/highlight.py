"""A text with its mentions marked, for a notebook or a page."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from taxalink.core.blocks import Block, Piece, blocks

_MOST_SHOWN = 20_000  # characters of a note
_COLOURS = {"SPECIES": "#ffe9a8", "HUMAN": "#dcecf5"}
_OWN_COLOUR = "#e6dcf5"
_LINES = {"negated": "line-through", "uncertain": "underline dotted", "unknown": "underline wavy"}
_RESULTS = {"R": "resistant", "I": "intermediate", "S": "susceptible"}
# The styles are inline, because a notebook may remove a style sheet.
_CELL = "display:table-cell;padding:.1em .5em;border:1px solid #8888;overflow-wrap:normal"
_ALIGNED = "white-space:pre;font-family:monospace;line-height:2.2;padding-top:.4em"
# A label that took up room in an aligned table would shift the columns after it.
_RAISED = "position:absolute;left:0;bottom:100%;font-size:.7em;line-height:1;color:#888"


def highlighted(text: str, mentions: Sequence[Any], heading: str = "") -> str:
    """Return HTML in which everything that comes from the note is escaped."""
    shown = [mention for mention in mentions if mention.start < _MOST_SHOWN]
    parts = [f"<b>{escape(heading)}</b>\n"] if heading else []
    parts += (_block(block, shown) for block in blocks(text[:_MOST_SHOWN], shown))
    rest = " …" * (len(text) > _MOST_SHOWN)
    # The classes keep Jupyter from reading "$" as mathematics.
    opening = (
        '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap;margin:.6em 0">'
    )
    return f"{opening}{''.join(parts)}{rest}</div>"


def in_words(value: object) -> str:
    """Write an attribute's value for a reader. Drugs are grouped by their result."""
    if isinstance(value, Mapping):
        drugs = {word: [d for d in value if value[d] == key] for key, word in _RESULTS.items()}
        return "\n".join(f"{word}: {', '.join(each)}" for word, each in drugs.items() if each)
    return ", ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


def _block(block: Block, mentions: Sequence[Any]) -> str:
    def marked(pieces: Sequence[Piece]) -> str:
        return "".join(_piece(piece, mentions, block.kind == "aligned") for piece in pieces)

    if block.kind == "prose":
        return marked(block.rows[0][0])
    if block.kind == "aligned":
        return f'<div style="overflow-x:auto;{_ALIGNED}">{marked(block.rows[0][0])}</div>'
    rows = ("".join(f'<div style="{_CELL}">{marked(c)}</div>' for c in row) for row in block.rows)
    body = "".join(f'<div style="display:table-row">{row}</div>' for row in rows)
    table = f'<div style="display:table;border-collapse:collapse">{body}</div>'
    return f'<div style="overflow-x:auto;margin:.3em 0">{table}</div>'


def _piece(piece: Piece, mentions: Sequence[Any], aligned: bool) -> str:
    if not (over := [mentions[number] for number in piece.over]):
        return escape(piece.text)
    title = "\n".join(map(_details, over))
    colour, line = _COLOURS.get(over[0].label, _OWN_COLOUR), _LINES.get(over[0].assertion, "none")
    labels = escape(" ".join(_label(mentions[number]) for number in piece.ending))
    small = f'<small style="{_RAISED}">{labels}' if aligned else f"<small> {labels}"
    style = f"background:{colour};color:#1d2428" + ";position:relative;padding:0" * aligned
    return (
        f'<mark title="{escape(title)}" style="{style}">'
        f'<span style="text-decoration:{line}">{escape(piece.text)}</span>'
        f"{f'{small}</small>' if labels else ''}</mark>"
    )


def _label(mention: Any) -> str:
    return f"{mention.label}{' (context not read)' * (mention.assertion == 'unknown')}"


def _details(mention: Any) -> str:
    values = (
        f"{name}: {in_words(value)}"
        for name, value in mention.attributes.items()
        if name != "sentence"
    )
    return "; ".join([f"{mention.label} {mention.code or ''}".strip(), *values])
