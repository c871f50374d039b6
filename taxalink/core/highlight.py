"""A text with its mentions marked, for a notebook or a page."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import Any

_MOST_SHOWN = 20_000  # characters of a note
_COLOURS = {"SPECIES": "#ffe9a8", "HUMAN": "#dcecf5"}
_OWN_COLOUR = "#e6dcf5"
_LINES = {"negated": "line-through", "uncertain": "underline dotted", "unknown": "underline wavy"}


def pieces(text: str, mentions: Sequence[Any]) -> Iterator[tuple[int, int, list[int]]]:
    """The text cut at every edge of a mention, each piece with those over it, innermost first."""
    over: dict[int, list[int]] = {0: [], len(text): []}
    for number, mention in enumerate(mentions):
        over.setdefault(mention.start, []).append(number)
        over.setdefault(mention.end, [])
    current: list[int] = []
    for start, end in pairwise(sorted(over)):
        current = [n for n in current + over[start] if mentions[n].end > start]
        yield start, end, sorted(current, key=lambda n: len(mentions[n].text))


def highlighted(text: str, mentions: Sequence[Any], heading: str = "") -> str:
    """HTML in which all that comes from the note is escaped."""
    parts = [f"<b>{escape(heading)}</b>\n"] if heading else []
    for start, end, numbers in pieces(text, mentions):
        if start >= _MOST_SHOWN:
            break
        piece, over = escape(text[start : min(end, _MOST_SHOWN)]), [mentions[n] for n in numbers]
        parts.append(_mark(piece, over, end) if over else piece)
    rest = " …" * (len(text) > _MOST_SHOWN)
    # The classes keep Jupyter from reading "$" as mathematics.
    opening = (
        '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap;margin:.6em 0">'
    )
    return f"{opening}{''.join(parts)}{rest}</div>"


def _mark(piece: str, over: Sequence[Any], end: int) -> str:
    title = "\n".join(map(_details, over))
    colour, line = _COLOURS.get(over[0].label, _OWN_COLOUR), _LINES.get(over[0].assertion, "none")
    labels = escape(" ".join(mention.label for mention in over if mention.end == end))
    return (
        f'<mark title="{escape(title)}" style="background:{colour};color:#1d2428">'
        f'<span style="text-decoration:{line}">{piece}</span>'
        f"{f'<small> {labels}</small>' if labels else ''}</mark>"
    )


def _details(mention: Any) -> str:
    values = (
        f"{name}: {', '.join(map(str, value)) if isinstance(value, tuple) else value}"
        for name, value in mention.attributes.items()
        if name != "sentence"
    )
    return "; ".join([f"{mention.label} {mention.code or ''}".strip(), *values])
