"""Whether case and accents are informative in a note. Many are all in one case, or unaccented."""

from collections.abc import Callable

from taxalink.core.grammar import Grammar
from taxalink.core.tokens import Tokens
from taxalink.support.threads import cached_property

_LEAST_CAPITAL_SHARE = 0.7
_AROUND = 12  # tokens on each side


class Typography:
    def __init__(
        self, text: str, tokens: Tokens, sentence_at: Callable[[int], range], grammar: Grammar
    ) -> None:
        self.grammar = grammar
        self._text, self._texts, self._sentence_at = text, tokens.texts, sentence_at

    @cached_property
    def has_accents(self) -> bool:
        return bool(self.grammar.accented.search(self._text))

    @cached_property
    def in_lower_case(self) -> bool:
        """Whether no word has a capital, unless to begin a sentence."""
        return not any(
            word[1:] != word[1:].lower() or self._sentence_at(at).start != at
            for at, word in enumerate(self._texts)
            if word != word.lower()
        )

    def in_capitals(self, at: int) -> bool:
        """Return whether this token and most nearby words, in its sentence if any, are capitals."""
        if not self._texts[at].isupper():
            return False
        sentence = self._sentence_at(at)
        near = range(max(0, at - _AROUND), min(len(self._texts), at + _AROUND + 1))
        for stretch in (range(max(near[0], sentence.start), min(near.stop, sentence.stop)), near):
            words = [self._texts[i] for i in stretch if i != at and self._texts[i][1:].isalpha()]
            if words:
                return sum(map(str.isupper, words)) >= _LEAST_CAPITAL_SHARE * len(words)
        return True

    def is_uncased(self, at: int) -> bool:
        """Return whether this token's case says nothing, since the text around it has one case."""
        return self.in_lower_case or self.in_capitals(at)
