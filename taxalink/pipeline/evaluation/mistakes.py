"""Sorting the mistakes of a set of predictions by their kind."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from taxalink.core import NO_CODE, Code, Label, Mention
from taxalink.core.tokens import name_key
from taxalink.formats.record import Entry
from taxalink.kb import Store
from taxalink.kb.terminology import Terminology

KINDS = (
    *("boundary", "label", "missed", "spurious"),
    *("parent_code", "child_code", "narrower", "composite", "unrelated", "merged_id", "not_in_kb"),
)


class Outcome(NamedTuple):
    """The outcome of a gold mention, or of a prediction that matches no gold mention."""

    note: str
    kind: str
    """'right', or one of KINDS."""
    gold: Mention | None
    predicted: Mention | None


def outcomes(
    gold: Iterable[Entry],
    predicted: Iterable[Entry],
    kb: Store,
    linked: Collection[Label],
    notes: Iterable[str] = (),
) -> list[Outcome]:
    """Return the outcome of each gold mention and of each unmatched prediction.

    Codes are compared only for the `linked` labels. `notes` count as gold even with no mentions.
    """
    truth, answers = {name: list[Mention]() for name in notes} | _by_note(gold), _by_note(predicted)
    return [
        o for note in truth for o in _outcomes(note, truth[note], answers.get(note, []), kb, linked)
    ]


def tally(found: Iterable[Outcome], seen: Collection[str] | None) -> dict[str, dict[str, int]]:
    """Count outcomes by kind, also split into seen and unseen if given training's `seen` keys."""
    counts = Counter[tuple[str, str]]()
    for outcome in found:
        counts[outcome.kind, "all"] += 1
        if seen is not None and (mention := outcome.gold or outcome.predicted):
            counts[outcome.kind, "seen" if name_key(mention.text) in seen else "unseen"] += 1
    sorts = ("all",) if seen is None else ("all", "seen", "unseen")
    return {kind: {sort: counts[kind, sort] for sort in sorts} for kind in ("right", *KINDS)}


def _by_note(entries: Iterable[Entry]) -> dict[str, list[Mention]]:
    first: dict[str, dict[object, Mention]] = {}
    for entry in entries:
        m = entry.mention
        first.setdefault(entry.filename, {}).setdefault((m.start, m.end, m.label), m)
    return {note: list(mentions.values()) for note, mentions in first.items()}


def _outcomes(
    note: str, gold: list[Mention], predicted: list[Mention], kb: Store, linked: Collection[Label]
) -> Iterator[Outcome]:
    """Pair mentions by the closest match first, each at most once."""
    exact = {(m.start, m.end, m.label): m for m in predicted}
    unmatched = []
    for mention in gold:
        if answer := exact.pop((mention.start, mention.end, mention.label), None):
            wanted, given = mention.code, answer.code or NO_CODE
            label = mention.label
            kind = _code_kind(kb, label, wanted, given) if wanted and label in linked else "right"
            yield Outcome(note, kind, mention, answer)
        else:
            unmatched.append(mention)
    left = list(exact.values())
    for kind in ("label", "boundary"):
        for mention in list(unmatched):
            near = (m for m in left if m.start < mention.end and mention.start < m.end)
            same = (
                m
                for m in near
                if kind == "boundary" or (m.start, m.end) == (mention.start, mention.end)
            )
            if answer := next(same, None):
                left.remove(answer)
                unmatched.remove(mention)
                yield Outcome(note, kind, mention, answer)
    yield from (Outcome(note, "missed", mention, None) for mention in unmatched)
    yield from (Outcome(note, "spurious", None, answer) for answer in left)


def _code_kind(kb: Store, label: Label, gold: Code, predicted: Code) -> str:
    if gold == predicted:
        return "right"
    if terminology := kb.terminologies.get(label):
        return _term_kind(terminology, gold, predicted)
    if not all(map(kb.find, gold.taxids | predicted.taxids)):
        return "not_in_kb"
    gold, predicted = kb.current(gold), kb.current(predicted)
    if gold == predicted:
        return "merged_id"
    if gold.taxids == predicted.taxids and gold.narrower != predicted.narrower:
        return "narrower"
    wanted, given = Code(gold.taxids), Code(predicted.taxids)
    above, below = kb.is_under(wanted, given), kb.is_under(given, wanted)
    if any(len(code.taxids) + code.unlisted > 1 for code in (gold, predicted)):
        return "composite" if above or below or gold.taxids & predicted.taxids else "unrelated"
    return "parent_code" if above else "child_code" if below else "unrelated"


def _term_kind(terminology: Terminology, gold: Code, predicted: Code) -> str:
    if not (wanted := terminology.find(gold)):
        return "not_in_kb"
    if not (given := terminology.find(predicted)):
        return "unrelated"
    if wanted == given:
        return "right" if str(gold) == str(predicted) else "merged_id"
    above, below = terminology.is_under(wanted, given), terminology.is_under(given, wanted)
    return "parent_code" if above else "child_code" if below else "unrelated"
