"""Testing whether a surface form occurs in the same contexts as its label's certain mentions.

All of its uses count, and not only those that got a vote: "tratamiento con" comes before "dosis" at
times, but the other uses of "dosis" are unlike those of a drug.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from typing import NamedTuple

import numpy as np

from taxalink.core import Label
from taxalink.core.tokens import Tokens
from taxalink.labeling.contexts import Uses, tfidf_rows
from taxalink.labeling.likeness import FEWEST_SURE, log_ratios

_OTHER_WORDS = 2000
_STRONGEST = 8.0  # as a likelihood ratio; a word's uses are not independent of each other


class LabelledForm(NamedTuple):
    label: Label
    key: str


def likelihood_ratios(
    texts: Sequence[str], anchors: Set[LabelledForm], uncertain: Set[LabelledForm]
) -> dict[LabelledForm, float]:
    """Return, for each uncertain form, how much likelier its contexts are if it is a mention.

    A label with too few `anchors` (certain forms) to compare with gets no ratios.
    """
    sure: defaultdict[Label, list[str]] = defaultdict(list)
    for label, key in sorted(anchors):
        sure[label].append(key)
    labels = {w.label for w in uncertain if len(sure[w.label]) >= FEWEST_SURE}
    if not labels:
        return {}
    voted = {form.key for form in anchors | uncertain}
    others = _other_words(texts, {word for key in voted for word in key.split()})
    uses = _uses(texts, {*voted, *others})
    ratios: dict[LabelledForm, float] = {}
    for label in labels if uses else ():
        asked = sorted(w.key for w in uncertain if w.label == label and w.key in uses)
        keys = [*asked, *(key for key in (*others, *sure[label]) if key in uses)]
        is_sure = np.array([LabelledForm(label, key) in anchors for key in keys])
        found = np.exp(log_ratios(keys, tfidf_rows(uses[key].features() for key in keys), is_sure))
        for key, ratio in zip(asked, found.clip(1 / _STRONGEST, _STRONGEST).tolist(), strict=False):
            ratios[LabelledForm(label, key)] = ratio
    return ratios


def _other_words(texts: Sequence[str], voted: Collection[str]) -> list[str]:
    """Return words that have no vote, sampled from running text as a careless function would."""
    rng = random.Random(0)
    sample = rng.sample(texts, min(len(texts), _OTHER_WORDS))
    words = [key for text in sample for key in Tokens(text).keys if key.isalpha()]
    rng.shuffle(words)
    return [word for word in dict.fromkeys(words) if word not in voted][:_OTHER_WORDS]


def _uses(texts: Iterable[str], forms: Set[str]) -> dict[str, Uses]:
    """Return the contexts in which the texts use each surface form."""
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for form in forms:
        lengths[form.partition(" ")[0]].add(form.count(" ") + 1)
    uses: defaultdict[str, Uses] = defaultdict(Uses)
    for text in texts:
        keys = Tokens(text).keys
        words = [at for at, key in enumerate(keys) if key[0].isalnum()]
        for number, start in enumerate(words):
            for length in lengths.get(keys[start], ()):
                run = words[number : number + length]
                key = " ".join([keys[at] for at in run])
                if key in forms and len(run) == length:
                    uses[key].add_context(keys, start, run[-1] + 1)
    return dict(uses)
