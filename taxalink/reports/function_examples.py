"""Lists of examples for the report on labeling functions, grouped by surface form."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from taxalink.core import Code
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.labeling.verdicts import JudgedNote, Marked, same_place
from taxalink.labeling.votes import Vote

MOST_EXAMPLES = 2000  # of one list
_MOST_BESIDE = 6  # votes, gold mentions or final mentions in one example
_CONTEXT = 60  # characters on each side
_LONGEST_QUOTE = 200


class Case(NamedTuple):
    """A vote or a mention in a list, with the tag that the list shows for it."""

    note: JudgedNote
    item: Marked
    tag: str
    good: bool | None = None
    """Whether it is right, or None if the gold does not say."""


class Group(NamedTuple):
    form: str
    cases: list[Case]


class Listing(NamedTuple):
    title: str
    cases: Sequence[Case]

    def groups(self) -> list[Group]:
        """Group the cases by surface form (ignoring capitals), label and tag, commonest first."""
        found: dict[tuple[str, ...], list[Case]] = {}
        for case in self.cases:
            key = _surface_form(case.note, case.item).casefold(), case.item.label, case.tag
            found.setdefault(key, []).append(case)
        return [
            Group(
                _clipped(_commonest(_surface_form(case.note, case.item) for case in cases)), cases
            )
            for _, cases in sorted(found.items(), key=lambda pair: (-len(pair[1]), pair[0]))
        ]

    def data(self, kb: Store) -> dict[str, Any]:
        """Return the list for the page's script. The counts include examples that are left out."""
        groups = self.groups()
        quotas = _quotas([len(group.cases) for group in groups])
        return {
            "forms": len(groups),
            "groups": [
                {
                    "form": form,
                    "tag": cases[0].tag,
                    "good": cases[0].good,
                    "count": len(cases),
                    "examples": [_example(case, kb) for case in cases[:quota]],
                }
                for (form, cases), quota in zip(groups, quotas, strict=True)
                if quota
            ],
        }


def told_outcome(note: JudgedNote, vote: Vote) -> str:
    """Describe a vote's outcome, such as 'kept' or 'vetoed by surname'."""
    if not (others := note.stopped_by(vote)):
        return note.outcome(vote)
    return f"{note.outcome(vote)} by {', '.join(sorted({v.function.name for v in others}))}"


def _quotas(sizes: Sequence[int]) -> list[int]:
    """Return how many examples of each group to show. Every group gets one before any gets two."""
    turns = sorted((turn, group) for group, size in enumerate(sizes) for turn in range(size))
    taken = Counter(group for _, group in turns[:MOST_EXAMPLES])
    return [taken[group] for group in range(len(sizes))]


def _example(case: Case, kb: Store) -> dict[str, Any]:
    """Return a span in its context, with the votes, gold mentions and final mentions there."""
    note, item, text = case.note, case.item, case.note.note.text

    def row(each: Marked) -> list[str]:
        quote = _visible(_clipped(text[each.start : each.end]))
        if not isinstance(each, Vote):
            return [quote, _meaning(each, kb)]
        meaning = each.label if each.span.is_negative else _meaning(each, kb)
        voter = "" if each is item else f"{each.function.name}: "
        return [quote, meaning, voter + told_outcome(note, each)]

    def rows(found: Sequence[Marked]) -> list[list[str]]:
        if len(found) < 2:
            return list(map(row, found))
        shown = sorted(found, key=lambda each: (not same_place(each, item), each.start))
        rest = [["", f"and {len(shown) - _MOST_BESIDE} more"]] * (len(shown) > _MOST_BESIDE)
        return [*map(row, shown[:_MOST_BESIDE]), *rest]

    sides = {"vote": rows([item] if isinstance(item, Vote) else note.votes.rivals(item))}
    if note.verdict(item):
        sides["gold"] = rows(note.gold.rivals(item))
    sides["final"] = rows(note.final.rivals(item))
    start, end = max(0, item.start - _CONTEXT), item.end + _CONTEXT
    return {
        "note": f"{note.note.name}, {item.start}-{item.end}",
        "before": "…" * (start > 0) + text[start : item.start],
        "text": _clipped(text[item.start : item.end]),
        "after": text[item.end : end] + "…" * (end < len(text)),
        "sides": list(sides.items()),
    }


def _meaning(item: Marked, kb: Store) -> str:
    if not item.code or item.label.code or (item.code.term and item.label not in kb.terminologies):
        return item.label
    return f"{item.label} {_described(kb, item.code)}".strip()


@per_kb
def _described(kb: Store, code: Code) -> str:
    return f"{code} {kb.describe(code) if code.term or code in kb else '(not in this KB)'}"


def _surface_form(note: JudgedNote, item: Marked) -> str:
    return " ".join(note.note.text[item.start : item.end].split())


def _commonest(spellings: Iterable[str]) -> str:
    return Counter(spellings).most_common(1)[0][0]


def _visible(quote: str) -> str:
    """Spell out invisible characters, since two spans may differ only by a BOM or a space."""
    if quote.isprintable() and quote == quote.strip():
        return quote
    inner = range(1, len(quote) - 1)
    return "".join(
        c if (n in inner if c.isspace() else c.isprintable()) else f"[U+{ord(c):04X}]"
        for n, c in enumerate(quote)
    )


def _clipped(text: str) -> str:
    half = _LONGEST_QUOTE // 2
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} […] {text[-half:]}"
