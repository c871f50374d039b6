"""A language that has no pack."""

from collections.abc import Sequence
from pathlib import Path

from taxalink.core import Language
from taxalink.core.grammar import Grammar
from taxalink.core.word_lists import has_word_list
from taxalink.functions import BUILT_IN
from taxalink.languages.foreign import NEAREST_LISTS, WORD_LISTS


class WithoutPack(Language):
    """A language with the packs' unambiguous names, but no cues, homonyms or context rules."""

    has_pack = False

    def __init__(self, code: str, packs: Sequence[Language]) -> None:
        super().__init__(Path(__file__).with_name("other"), BUILT_IN)
        own = WORD_LISTS.get(code, code)
        lists = [own] if has_word_list(own) else [NEAREST_LISTS.get(code, ""), packs[0].code]
        self.code, self.lenders = code, tuple(packs)
        self.grammar = Grammar(self.folder, frequencies=" ".join(lists))
