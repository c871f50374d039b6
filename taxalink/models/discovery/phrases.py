"""Longer names that begin with a known one: "virus JC", "hongo filamentoso"."""

from collections.abc import Iterable, Iterator, Mapping
from math import log

import numpy as np

from taxalink.core import Label
from taxalink.core.tokens import name_key
from taxalink.models.discovery.evidence import weighed
from taxalink.models.discovery.learned import Candidate
from taxalink.models.discovery.survey import SurfaceForm, Survey

_LEAST_PROBABILITY = 0.1


def phrases(survey: Survey, label: Label, words: Iterable[Candidate]) -> Iterator[Candidate]:
    """Yield candidate phrases, with no code. `words` are the label's one-word candidates."""
    named = {name_key(word.text): word.probability for word in words}
    found = [
        (phrase, _features(survey, key, phrase, named) | {"no_organism": not label.is_organism})
        for key, phrase in survey.phrases.items()
        if phrase.head == label and (not label.built_in or survey.kb.is_open(key))
    ]
    if not found:
        return
    columns = {name: np.array([row[name] for _, row in found]) for name in found[0][1]}
    for (phrase, _), probability in zip(found, weighed("phrase", columns).tolist(), strict=True):
        if probability > _LEAST_PROBABILITY:
            yield Candidate(phrase.text, label, probability, phrase.notes)


def _features(
    survey: Survey, key: str, phrase: SurfaceForm, named: Mapping[str, float]
) -> dict[str, float]:
    grammar, written = survey.kb.grammar, phrase.last_token
    *between, last = key.split()[-phrase.added :]
    word = survey.words.get(last)
    return {
        "notes": log(phrase.notes),
        "sticks": log(min(1.0, phrase.free / (word.free + 1))) if word else 0.0,
        "ends_in_a_name": named.get(last, 0.0),
        "closed": phrase.closed / (len(phrase.contexts) + 1),
        "type": len(last) < 3 if last.isdigit() else len(last) == 1 and written.isupper(),
        "number": last.isdigit(),
        "acronym": written.isupper(),
        "capitalised": written.istitle(),
        "words_between": sum(each not in grammar.connectors for each in between),
        "connector": any(each in grammar.connectors for each in between),
        "conjunction": any(each in grammar.conjunctions for each in between),
    }
