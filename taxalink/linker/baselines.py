"""The linkers of the two source papers. The KB's names stand in for the organisers' dictionary."""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from functools import cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from taxalink.core import NO_CODE, Code, Mention
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.linker.annotations import Annotations
from taxalink.linker.ranker import by_label
from taxalink.support.threads import cached_property

_CASCADE_COSINE = 0.75
_CASCADE_SIMILARITY = 0.9


class Method(StrEnum):
    RANKER = "ranker"
    CASCADE = "cascade"
    LEVENSHTEIN = "levenshtein"


class Baseline:
    """SINAI's cascade, or FLERT-Matcher's nearest name. Both hold every name in memory."""

    def __init__(self, method: Method, kb: Store, annotations: Annotations) -> None:
        self._kb, self._annotated = kb, annotations.counts
        self._code = cache(self._cascade if method == Method.CASCADE else self._nearest)

    def link(self, mentions: Iterable[Mention]) -> list[Mention]:
        linked = []
        for mention in mentions:
            if mention.label.is_organism:
                code, reason = self._code(name_key(mention.text))
                mention = replace(mention, code=code, reason=reason)
            else:
                mention = by_label(mention)
            linked.append(replace(mention, confidence=None, runners_up=()))
        return linked

    def _cascade(self, key: str) -> tuple[Code, str]:
        if key and self._kb.named(key):
            return self._named(key), "named"
        if key in self._annotated:
            return self._annotated[key].most_common(1)[0][0], "annotated"
        vectorizer, columns = self._tfidf
        cosines = vectorizer.transform([key]) @ columns
        if cosines.nnz and cosines.max() >= _CASCADE_COSINE:
            return self._named(self.keys[cosines.argmax()]), "tfidf"
        scorer = Levenshtein.normalized_similarity
        found = process.extractOne(key, self.keys, scorer=scorer, score_cutoff=_CASCADE_SIMILARITY)
        if key and found and found[1] > _CASCADE_SIMILARITY:
            return self._named(found[0]), "levenshtein"
        return NO_CODE, "nothing_fits"

    def _nearest(self, key: str) -> tuple[Code, str]:
        annotated = process.extractOne(key, list(self._annotated), scorer=Levenshtein.distance)
        # The paper does not say how ties are broken. Here the annotations win.
        if not annotated or annotated[1]:
            cutoff = int(annotated[1]) - 1 if annotated else None
            scorer = Levenshtein.distance
            if named := process.extractOne(key, self.keys, scorer=scorer, score_cutoff=cutoff):
                return self._named(named[0]), "levenshtein"
        assert annotated
        return self._annotated[annotated[0]].most_common(1)[0][0], "levenshtein"

    def _named(self, key: str) -> Code:
        """Return a key's code. The key may come from any language, so fall back on all of them."""
        return (self._kb.named(key) or self._kb.everywhere.named(key))[0].code

    @cached_property
    def keys(self) -> list[str]:
        return [key for (key,) in self._kb.database.stream("SELECT DISTINCT key FROM keys")]

    @cached_property
    def _tfidf(self) -> tuple[Any, Any]:
        """TF-IDF over words, scikit-learn's default, since the paper does not say which terms."""
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectorizer = TfidfVectorizer(token_pattern=r"\S+", lowercase=False)
        return vectorizer, vectorizer.fit_transform(self.keys).T.tocsr()
