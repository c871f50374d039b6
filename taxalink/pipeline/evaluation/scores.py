"""Micro-averaged precision, recall and F1, by the rules of LivingNER's scorer."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from taxalink.core import AXES, BUILT_IN_LABELS, Code, Label
from taxalink.core.scores import Score
from taxalink.formats.impact import Finding
from taxalink.formats.record import Entry

OVERALL = "overall"
_Place = tuple[str, int, int, Label]


@dataclass(frozen=True)
class Report:
    scores: dict[str, dict[str, Score]]
    """By task (ner, norm, impact, impact_codes), then overall and by label, or by axis."""
    outside_gold: int
    """Predicted rows whose file the gold lacks. Mentions are left out; impact counts as false."""
    unparsable: int = 0
    """Rows left out of Norm because their code does not parse."""


def score_mentions(
    gold: Iterable[Entry],
    predicted: Iterable[Entry],
    *,
    coded: bool,
    notes: Iterable[str] = (),
    labels: Collection[Label] = BUILT_IN_LABELS,
) -> Report:
    """Return the NER scores and, if `coded`, the Norm scores for the linked `labels`.

    `notes` count as gold even with no mentions.
    """
    truth, proposed = _first_at_each_place(gold), _first_at_each_place(predicted)
    files = {*notes, *(filename for filename, *_ in truth)}
    answers = {place: code for place, code in proposed.items() if place[0] in files}
    scores = {"ner": _by_label(dict.fromkeys(truth), dict.fromkeys(answers), labels)}
    unparsable = 0
    if coded and (linked := [label for label in labels if label.linked]):
        sides = [
            {p: code for p, code in side.items() if p[3] in linked} for side in (truth, answers)
        ]
        unparsable = sum(code is None for side in sides for code in side.values())
        scores["norm"] = _by_label(_with_codes(sides[0]), _with_codes(sides[1]), linked)
    return Report(scores, len(proposed) - len(answers), unparsable)


def counts_by_note(
    gold: Iterable[Entry],
    predicted: Iterable[Entry],
    task: str,
    names: Iterable[str] = (),
    labels: Collection[Label] = BUILT_IN_LABELS,
) -> list[tuple[int, int, int]]:
    """Return each gold note's counts of correct, predicted and gold mentions."""
    notes: dict[str, tuple[list[Entry], list[Entry]]] = {name: ([], []) for name in names}
    for entry in gold:
        notes.setdefault(entry.filename, ([], []))[0].append(entry)
    for entry in predicted:
        if entry.filename in notes:
            notes[entry.filename][1].append(entry)
    reports = (
        score_mentions(*pair, coded=True, notes=[name], labels=labels)
        for name, pair in notes.items()
    )
    scores = (report.scores[task][OVERALL] for report in reports)
    return [(score.correct, score.predicted, score.gold) for score in scores]


def score_impact(gold: dict[str, list[Finding]], predicted: dict[str, list[Finding]]) -> Report:
    """Return the impact scores by axis. A Yes in a note that the gold lacks is a false positive."""
    flags, coded = {}, {}
    for axis in AXES:
        truth, found = (
            {name: f.codes for name, findings in notes.items() for f in findings if f.axis == axis}
            for notes in (gold, predicted)
        )
        flags[axis] = Score.of(truth.keys(), found.keys())
        same = sum(codes is not None and truth.get(name) == codes for name, codes in found.items())
        coded[axis] = Score(same, len(found), len(truth))
    return Report({"impact": flags, "impact_codes": coded}, len(predicted.keys() - gold.keys()))


def _first_at_each_place(entries: Iterable[Entry]) -> dict[_Place, Code | None]:
    codes: dict[_Place, Code | None] = {}
    for entry in entries:
        mention = entry.mention
        code = mention.code
        if code and code.term:  # as a file would give it, where a number is not known to be a term
            code = mention.label.read_code(code.term)
        codes.setdefault((entry.filename, mention.start, mention.end, mention.label), code)
    return codes


def _with_codes(codes: dict[_Place, Code | None]) -> dict[_Place, Code | None]:
    return {place: code for place, code in codes.items() if code}


def _by_label(
    truth: dict[_Place, Code | None], answers: dict[_Place, Code | None], labels: Iterable[Label]
) -> dict[str, Score]:
    scores = {OVERALL: Score.of(truth.items(), answers.items())}
    for label in labels:
        gold, predicted = (
            {(place, code) for place, code in side.items() if place[3] == label}
            for side in (truth, answers)
        )
        scores[str(label)] = Score.of(gold, predicted)
    return scores
