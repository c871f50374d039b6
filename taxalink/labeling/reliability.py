"""Estimating how reliable each vote is, from notes with no annotations.

A function is often right about one kind of span and wrong about another, so its votes are split
into strata by their `Support`. Each stratum's precision is estimated by EM, with the contexts of
its surface forms as the evidence. A form counts once, however often the notes use it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import sqrt
from statistics import fmean

import numpy as np

from taxalink.core import Label
from taxalink.core.tokens import name_key
from taxalink.labeling.aggregation import (
    DEFAULT_AGAINST,
    DEFAULT_WEIGHT,
    KNOWN_WEIGHT,
    REPEATS,
    WHOLE,
    Estimate,
    opposed,
    stratum_name,
    updated,
)
from taxalink.labeling.context_fit import LabelledForm, likelihood_ratios
from taxalink.labeling.likeness import FEWEST_SURE
from taxalink.labeling.note_votes import NoteVotes
from taxalink.labeling.overruns import overruns
from taxalink.labeling.repeats import Coverage
from taxalink.labeling.support import Support
from taxalink.labeling.votes import Vote

# The precision of a large stratum before its contexts are seen: if the label is linked, and if not.
# A KB knows most names, so what it does not know is seldom one.
_PRIORS = {
    Support.KNOWN: (KNOWN_WEIGHT, KNOWN_WEIGHT),
    Support.AGREED: (0.3, 0.95),
    Support.LISTED: (0.95, 0.95),
    Support.LINKED: (0.45, 0.45),
    Support.DISEASE: (0.2, 0.2),
    Support.UNUSUAL: (0.2, 0.8),
    Support.EVERYDAY: (0.05, 0.8),
    Support.MALFORMED: (0.01, 0.05),
}
# A function with fewer forms was written for each of them, and is accepted. Of a word list's,
# only the uncertain ones count.
_DELIBERATE = 6
_PRIOR_FORMS = 10  # how many observed ones the prior is worth
_ROUNDS = 30
# A form that has a vote at fewer of its uses than this is seldom a name, as "terapia" is no drug.
_NEUTRAL_SHARE = 0.6

_Stratum = tuple[str, Support]


def reliability(notes: Sequence[NoteVotes]) -> Estimate:
    by_note = [[_form(note, vote) for vote in note.votes] for note in notes]
    voters: defaultdict[LabelledForm, dict[str, Support]] = defaultdict(dict)
    for note, forms in zip(notes, by_note, strict=True):
        for vote, form in zip(note.votes, forms, strict=True):
            if voters[form].get(vote.function.name) != Support.KNOWN:
                voters[form][vote.function.name] = vote.support
    strata = {
        form: [(name, support.among(len(each))) for name, support in each.items()]
        for form, each in voters.items()
    }
    anchors = {w for w, each in strata.items() if any(_is_anchor(w.label, s) for _, s in each)}
    # A disease has the contexts of its agent, so those say nothing of it.
    diseases = {w for w, each in strata.items() if any(s == Support.DISEASE for _, s in each)}
    ratios = likelihood_ratios([n.text for n in notes], anchors, strata.keys() - anchors - diseases)
    listed = {vote.function.name for note in notes for vote in note.votes if vote.function.listed}
    precisions = _precisions(strata, ratios, listed)
    against = _weights_against(notes, by_note, anchors)
    coverage = Coverage.of(notes)
    of_names = coverage.labels_of_names()
    by_coverage = {
        vote: (coverage.share(*form) / _NEUTRAL_SHARE) ** 2
        for vote, form in coverage.forms.items()
        if vote.label in of_names
    }

    outvoted = overruns(notes)

    def probability(note: NoteVotes, vote: Vote, form: LabelledForm) -> float:
        if vote in outvoted:
            return _prior(vote.label, Support.MALFORMED)
        count = len(voters[form])
        support = vote.support.among(count)
        estimate = precisions.get((vote.function.name, support), _prior(vote.label, support))
        if not vote.label.linked:  # else the KB has said more of one form than its contexts can
            estimate = updated(estimate, sqrt(ratios.get(form, 1.0)) * by_coverage.get(vote, 1.0))
        return opposed(estimate, count, (against[name] for name in note.against.get(vote, ())))

    probabilities = [
        [probability(note, *pair) for pair in zip(note.votes, forms, strict=True)]
        for note, forms in zip(notes, by_note, strict=True)
    ]
    partial = {vote.function.name for note in notes for vote in note.votes if vote.whole}
    wholes = {stratum_name(name, WHOLE): 1.0 for name in partial}
    repeats = {stratum_name(label, REPEATS): 1.0 for label in of_names}
    return Estimate(probabilities, against | wholes | repeats | _weights(strata, precisions))


def _form(note: NoteVotes, vote: Vote) -> LabelledForm:
    text = note.text[vote.start : vote.end]
    return LabelledForm(vote.label, name_key(text) or text)


def _prior(label: Label, support: Support) -> float:
    return _PRIORS[support][not label.linked]


def _is_anchor(label: Label, support: Support) -> bool:
    """Return whether such a form is taken as right, so that others can be compared with it."""
    return _prior(label, support) > DEFAULT_WEIGHT


def _precisions(
    strata: Mapping[LabelledForm, Sequence[_Stratum]],
    ratios: Mapping[LabelledForm, float],
    listed: set[str],
) -> dict[_Stratum, float]:
    members: defaultdict[_Stratum, list[LabelledForm]] = defaultdict(list)
    for form, each in strata.items():
        for stratum in each:
            members[stratum].append(form)
    sizes = Counter(
        name
        for w, each in strata.items()
        for name, support in each
        if not (name in listed and _is_anchor(w.label, support))
    )
    precisions = {}
    for (name, support), forms in members.items():
        prior = fmean(_prior(form.label, support) for form in forms)
        deliberate = 1 / (1 + (sizes[name] / _DELIBERATE) ** 2)
        prior = precision = max(prior, prior + deliberate * (DEFAULT_WEIGHT - prior))
        evidence = np.array([ratios[form] for form in forms if form in ratios])
        for _ in range(_ROUNDS):
            right = updated(precision, evidence).sum()
            precision = (right + _PRIOR_FORMS * prior) / (len(evidence) + _PRIOR_FORMS)
        # Where the KB knows a function's kind of name, good contexts do not make up for the rest.
        covered = len(members.get((name, Support.KNOWN), ())) >= FEWEST_SURE
        precisions[name, support] = float(min(precision, prior) if covered else precision)
    return precisions


def _weights_against(
    notes: Sequence[NoteVotes],
    by_note: Sequence[Sequence[LabelledForm]],
    anchors: set[LabelledForm],
) -> dict[str, float]:
    """Weigh the functions that vote against. One that opposes anchors as any form gets 0.5."""
    hits: defaultdict[str, set[LabelledForm]] = defaultdict(set)
    for note, forms in zip(notes, by_note, strict=True):
        for vote, form in zip(note.votes, forms, strict=True):
            for name in note.against.get(vote, ()):
                hits[name].add(form)
    others = len({form for forms in by_note for form in forms}) - len(anchors)
    weights = {}
    for name, hit in hits.items():
        by_chance = len(hit - anchors) * len(anchors) / max(others, 1)
        prior = _PRIOR_FORMS * (1 - DEFAULT_AGAINST) / DEFAULT_AGAINST
        ratio = (len(hit & anchors) + prior) / (by_chance + _PRIOR_FORMS)
        weights[name] = round(1 / (1 + min(ratio, 1.0)), 3)
    return weights


def _weights(
    strata: Mapping[LabelledForm, Iterable[_Stratum]], precisions: Mapping[_Stratum, float]
) -> dict[str, float]:
    """Return each function's mean precision and, unless all its forms are known, its strata's."""
    by_function: defaultdict[str, list[float]] = defaultdict(list)
    for stratum in (stratum for each in strata.values() for stratum in each):
        by_function[stratum[0]].append(precisions[stratum])
    mixed = {name for name, support in precisions if support != Support.KNOWN}
    weights = {name: fmean(each) for name, each in by_function.items()}
    weights |= {stratum_name(*s): precision for s, precision in precisions.items() if s[0] in mixed}
    return {name: round(weight, 3) for name, weight in weights.items()}
