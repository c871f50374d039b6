"""Whether the notes use a wording as they use the sure mentions of its label.

All of its uses count, and not only those that got a vote: "tratamiento con" comes before "dosis"
at times, but the other uses of "dosis" are unlike those of a drug.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from taxalink.core import Label
from taxalink.core.tokens import Tokens

_FEWEST_ANCHORS = 10
_MOST_USES = 30  # of one wording
_OTHER_WORDS = 2000
_FOLDS = 5
_STRONGEST = 8.0  # as a likelihood ratio; a word's uses are not independent of each other

_Use = list[str]


class Wording(NamedTuple):
    label: Label
    key: str


def likelihood_ratios(
    texts: Sequence[str], anchors: Set[Wording], doubted: Set[Wording]
) -> dict[Wording, float]:
    """For each doubted wording, how much likelier its contexts are if it is a mention.

    There is none for a label with too few anchors to compare with.
    """
    sure: defaultdict[Label, list[str]] = defaultdict(list)
    for label, key in sorted(anchors):
        sure[label].append(key)
    labels = {w.label for w in doubted if len(sure[w.label]) >= _FEWEST_ANCHORS}
    if not labels:
        return {}
    voted = {wording.key for wording in anchors | doubted}
    others = _other_words(texts, {word for key in voted for word in key.split()})
    uses = _uses(texts, {*voted, *others})
    ratios: dict[Wording, float] = {}
    for label in labels:
        asked = sorted(w.key for w in doubted if w.label == label)
        found = _ratios(uses, sure[label], others, asked)
        ratios |= {Wording(label, key): ratio for key, ratio in found.items()}
    return ratios


def _other_words(texts: Sequence[str], voted: Collection[str]) -> list[str]:
    """Words with no vote, drawn from running text as a careless function would draw them."""
    rng = random.Random(0)
    sample = rng.sample(texts, min(len(texts), _OTHER_WORDS))
    words = [key for text in sample for key in Tokens(text).keys if key.isalpha()]
    rng.shuffle(words)
    return [word for word in dict.fromkeys(words) if word not in voted][:_OTHER_WORDS]


def _uses(texts: Iterable[str], wordings: Set[str]) -> dict[str, list[_Use]]:
    """The tokens around each use of each wording, as features."""
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for wording in wordings:
        lengths[wording.partition(" ")[0]].add(wording.count(" ") + 1)
    uses: defaultdict[str, list[_Use]] = defaultdict(list)
    for text in texts:
        keys = ["", "", *Tokens(text).keys, "", ""]
        words = [at for at, key in enumerate(keys) if key[:1].isalnum()]
        for number, start in enumerate(words):
            for length in lengths.get(keys[start], ()):
                run = words[number : number + length]
                key = " ".join([keys[at] for at in run])
                if key in wordings and len(run) == length and len(uses[key]) < _MOST_USES:
                    around = (*keys[start - 2 : start], *keys[run[-1] + 1 : run[-1] + 3])
                    a, b, c, d = ("0" if token.isdigit() else token for token in around)
                    uses[key].append([f"{b} _", f"{a} {b} _", f"_ {c}", f"_ {c} {d}", f"{b} _ {c}"])
    return dict(uses)


def _ratios(
    uses: Mapping[str, list[_Use]], sure: list[str], others: list[str], asked: list[str]
) -> dict[str, float]:
    """Cross-validation by wording shows what a score is worth, so poor contexts count little."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    sure, others, asked = ([key for key in keys if key in uses] for keys in (sure, others, asked))
    if min(len(sure), len(others)) < _FEWEST_ANCHORS or not asked:
        return {}
    keys = [*sure, *others, *asked]
    counts = np.array([len(uses[key]) for key in keys])
    owners = np.repeat(np.arange(len(keys)), counts)
    features = CountVectorizer(analyzer=list).fit_transform(u for key in keys for u in uses[key])
    is_sure, labelled = (
        np.arange(len(keys)) < stop for stop in (len(sure), -len(asked) % len(keys))
    )
    folds, scores = np.arange(len(keys)) % _FOLDS, np.zeros(len(keys))
    for fold in range(_FOLDS):
        seen = (folds != fold)[owners]
        model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
        model.fit(features[seen], is_sure[owners][seen], (counts**-0.5)[owners][seen])
        means = np.bincount(owners, model.decision_function(features)) / counts
        scores[folds == fold] = means[folds == fold]
    # The mean of many uses is surer than that of few.
    inputs = np.column_stack([scores, scores * np.log(counts), np.log(counts)])
    calibration = LogisticRegression(class_weight="balanced").fit(inputs, is_sure)
    ratios = np.exp(calibration.decision_function(inputs[~labelled]))
    return dict(zip(asked, ratios.clip(1 / _STRONGEST, _STRONGEST).tolist(), strict=True))
