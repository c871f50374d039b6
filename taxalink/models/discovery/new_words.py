"""Deciding once for each word, over all its uses, whether it is a name.

A word is compared with those that the functions do mark, by its neighbours and by its meaning. The
KB, the linker and the word's form say more. The words that are accepted then join the examples.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from taxalink.core import HOMO_SAPIENS, NO_CODE, Label, zipf
from taxalink.core.tokens import name_key
from taxalink.labeling.contexts import tfidf_rows
from taxalink.labeling.likeness import FEWEST_SURE, log_ratios
from taxalink.models.discovery.evidence import Values, weighed
from taxalink.models.discovery.learned import Candidate
from taxalink.models.discovery.spelling import Link, by_spelling
from taxalink.models.discovery.survey import SurfaceForm, Survey
from taxalink.models.discovery.word_vectors import Embedder, Meanings
from taxalink.support.progress import progress

_MOST_WORDS = 80_000
_SHORTLIST = 8000
_MOST_LINKED = 2000
_MOST_NEW_EXAMPLES = 200
_ROUNDS = 4
_LEAST_PROBABILITY = 0.01
# A near miss among NCBI's names at most triples the odds, too little to save a less likely word.
_LEAST_TO_SEARCH_NCBI = 0.05
_LEAST_CONFIDENCE = 0.45  # below this a name gets no code
# A translation's confidence rises from 0 to `_SUREST_TRANSLATION` between these cosines.
_TRANSLATION, _SUREST_TRANSLATION = (0.6, 0.93), 0.9
_CLOSE = 0.7
# A name in more notes than this, by count and by share, would hardly have been overlooked.
_FREQUENT, _FREQUENT_SHARE = 33, 0.003

_Rows = NDArray[np.int64]


class Words:
    def __init__(self, survey: Survey, embedder: Embedder | None = None) -> None:
        self._survey, self._kb = survey, survey.kb
        ranked = sorted(survey.words.items(), key=lambda pair: -len(pair[1].contexts))[:_MOST_WORDS]
        self._keys, self._words = [key for key, _ in ranked], [word for _, word in ranked]
        texts = [word.text for word in self._words]
        self._meanings = Meanings(self._kb, texts, embedder) if embedder else None
        self._views = {
            "neighbours": tfidf_rows(word.features() for word in self._words),
            "form": tfidf_rows(map(self._form, self._words)),
        }
        if self._meanings:
            self._views["meaning"] = self._meanings.vectors
        self._links: dict[int, Link] = {}
        self._fixed = self._of_form_and_use()

    def candidates(self, label: Label) -> Iterator[Candidate]:
        """Yield the words that have more than a slight chance of being names with this label."""
        known = self._each(lambda word: word.is_known_as(label)) > 0
        is_open = np.array([self._is_open(key, label) for key in self._keys]) & ~known
        if label.is_organism:
            kind = "organism" if self._meanings and self._meanings.translated else "untranslated"
        else:
            kind = "other" if self._meanings else "unembedded"
        rows, examples = np.arange(len(known)), known
        for number in range(_ROUNDS):
            features = {name: values[rows] for name, values in self._fixed.items()}
            features |= self._of_likeness(label, examples, rows) | self._of_links(label, rows)
            probabilities = np.zeros(len(known))
            probabilities[rows] = weighed(kind, features) * is_open[rows]
            likeliest = np.argsort(-probabilities, kind="stable")[: np.count_nonzero(probabilities)]
            if not number:  # later rounds learn to tell names from the words most like them
                rows = np.union1d(likeliest[:_SHORTLIST], np.flatnonzero(known))
                continue
            if number == 1 and label.is_organism:
                self._link(likeliest[:_MOST_LINKED].tolist(), probabilities)
            if known.sum() >= FEWEST_SURE:
                examples = known.copy()
                examples[likeliest[: min(known.sum(), _MOST_NEW_EXAMPLES)]] = True
        for row in np.flatnonzero(probabilities > _LEAST_PROBABILITY).tolist():
            word, link = self._words[row], self._code(row, label)
            yield Candidate(
                word.text, label, float(probabilities[row]), word.notes, link.code, link.confidence
            )

    def _is_open(self, key: str, label: Label) -> bool:
        """Return whether a word may be learned: not marked otherwise, nor left to its context."""
        word = self._survey.words[key]
        if not word.free or any(map(word.is_known_as, word.marked)):
            return False
        if self._kb.grammar.frequency(key) >= zipf.FUNCTION_WORD:
            return False
        if not label.built_in:
            return True
        name = next((name for name in self._kb.named(key) if name.in_lexicon), None)
        if name:
            plain = name.names_organism and not (name.ordinary or name.is_disease or word.marked)
            return plain and (name.code == HOMO_SAPIENS) == (label == Label.HUMAN)
        return self._kb.is_open(key)

    def _each(self, value: Callable[[SurfaceForm], float]) -> Values:
        return np.array([value(word) for word in self._words], dtype=np.float64)

    def _of_form_and_use(self) -> dict[str, Values]:
        grammar, each = self._kb.grammar, self._each
        notes, uses = np.log(each(lambda word: word.notes) + 1), each(lambda word: word.free) + 1
        frequent = np.log(max(_FREQUENT, _FREQUENT_SHARE * len(self._survey.found)))
        features = {
            "notes": notes,
            "frequent": np.clip(notes - frequent, 0, 1),
            "zipf": each(lambda word: grammar.frequency(word.text)),
            "drug": each(lambda word: grammar.is_drug(word.text)),
            "disease": each(lambda word: grammar.is_disease(word.text)),
            "capitalised": each(lambda word: word.text.istitle()),
            "attached": each(lambda word: word.attached) / uses,
            "cued": each(lambda word: word.cued) / uses,
            "opposed": each(lambda word: word.opposed / max(1, word.free)),
        }
        if meanings := self._meanings:
            features["translation"] = meanings.similarity
            features["close_translation"] = np.maximum(0, meanings.similarity - _CLOSE)
            features["among_names"] = meanings.density
        return features

    def _of_likeness(
        self, label: Label, examples: NDArray[np.bool_], rows: _Rows
    ) -> dict[str, Values]:
        like = {label, *(self._keys[row] for row in np.flatnonzero(examples))}
        keys, words = [self._keys[row] for row in rows], [self._words[row] for row in rows]
        listed = [sum(map(like.__contains__, word.listed)) / (word.free + 1) for word in words]
        ratios = {
            name: log_ratios(keys, view[rows], examples[rows]) for name, view in self._views.items()
        }
        if examples.sum() < FEWEST_SURE:
            neighbours = self._views["neighbours"]
            cosines = (neighbours[rows] @ neighbours[examples].T).toarray()
            ratios["near_the_few"] = cosines.max(axis=1, initial=0.0)
            ratios["few_examples"] = np.ones(len(rows))
        return ratios | {"listed": np.array(listed)}

    def _link(self, rows: list[int], probabilities: Values) -> None:
        for row in progress(rows, "Linking words"):
            if row not in self._links:
                text, likely = self._words[row].text, probabilities[row] >= _LEAST_TO_SEARCH_NCBI
                self._links[row] = by_spelling(self._kb, text, searches_ncbi=likely)

    def _of_links(self, label: Label, rows: _Rows) -> dict[str, Values]:
        links = [
            self._links.get(row, Link()) if label.is_organism else Link() for row in rows.tolist()
        ]
        return {
            "linked": np.array([link.confidence for link in links]),
            "derived": np.array([link.derived for link in links]),
            "in_lexicon": np.array([link.evidence.get("in_lexicon", 0.0) for link in links]),
        }

    def _form(self, word: SurfaceForm) -> list[str]:
        """Return a word's spelling features: its case, its frequency and its character n-grams."""
        text, grammar = word.text, self._kb.grammar
        marked = f"<{name_key(text)}>"
        runs = [marked[at : at + n] for n in (3, 4, 5) for at in range(len(marked) - n + 1)]
        kind = [f"{text.isupper()} {text.istitle()}", f"zipf {round(grammar.frequency(text))}"]
        return [*runs, *kind * 3]

    def _code(self, row: int, label: Label) -> Link:
        if not label.is_organism:
            uncoded = label.linked and not label.code
            return Link(NO_CODE) if uncoded else Link(label.code, 1.0)
        links = [self._links.get(row, Link())]
        if (meanings := self._meanings) and not self._words[row].text.isupper():
            confidence = np.interp(meanings.similarity[row], _TRANSLATION, (0, _SUREST_TRANSLATION))
            links.append(Link(meanings.codes[row], float(confidence)))
        best = max(links, key=lambda link: link.confidence)
        return best if best.confidence >= _LEAST_CONFIDENCE else Link(NO_CODE)
