"""The functions of one run: the language's, with a user's own added and any switched off."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self

from taxalink.core import Document, Label, Labels, Language
from taxalink.core.document import HALF_A_PAIR, LONGEST_NOTE, TOO_LONG
from taxalink.core.labels import check_labels
from taxalink.formats.inputs import as_list
from taxalink.kb import Store
from taxalink.kb.database import fingerprint
from taxalink.labeling.attributes import AttributeFunction
from taxalink.labeling.context_functions import ContextFunction
from taxalink.labeling.declaration import Declaration
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.function_file import read_file
from taxalink.labeling.term_names import terminology_functions
from taxalink.labeling.votes import Vote, collect_votes
from taxalink.lexicon.note import Note
from taxalink.support.errors import TaxalinkError

Functions = Path | str | Declaration | Iterable[Declaration] | None
"""A Python file of labeling functions and attributes, or those themselves."""

ALL = "all"


class FunctionSet:
    """A run's labeling functions and attributes. Iterating gives the functions that are on."""

    def __init__(
        self,
        language: Language | Store,
        own: Iterable[Declaration] = (),
        disabled: Iterable[str] = (),
    ) -> None:
        """Collect the functions of a language, or of a KB: its language's and its terminologies'.

        `disabled` has the names of functions, or "all" for every one of the language's.
        """
        if not isinstance(language, Language):
            own = [*terminology_functions(language), *own]
            language = language.language
        own, disabled = [_named(each, number) for number, each in enumerate(own, 1)], set(disabled)
        built_in = [replace(function, built_in=True) for function in language.functions]
        usable = [] if ALL in disabled else built_in
        _check_names([*usable, *own])
        self.language = language
        self.attributes = [each for each in own if isinstance(each, AttributeFunction)]
        self.context = [each for each in own if isinstance(each, ContextFunction)]
        voting = [each for each in own if isinstance(each, LabelingFunction)]
        self.declared: list[LabelingFunction] = [*built_in, *voting]
        if unknown := sorted(disabled - {ALL, *(function.name for function in self.declared)}):
            raise TaxalinkError(
                f"no function is called {', '.join(unknown)}, so it cannot be switched off. "
                "'lf list' names them."
            )
        self._on = [function for function in (*usable, *voting) if function.name not in disabled]
        self.off = [function for function in self.declared if function not in self._on]
        self.labels = Labels(function.label for function in self._on if function.label)

    def __iter__(self) -> Iterator[LabelingFunction]:
        return iter(self._on)

    def for_weak_labels(self, asked: Iterable[Label] | None) -> Self:
        """Return a copy without the built-in DISEASE functions, unless that label is asked for."""
        fewer = copy(self)
        if Label.DISEASE not in (asked or ()):
            fewer._on = [f for f in self if not (f.built_in and f.label == Label.DISEASE)]
            fewer.labels = Labels(function.label for function in fewer if function.label)
        return fewer

    def built_in_alone(self) -> Self:
        fewer = copy(self)
        fewer._on = [function for function in self if function.built_in]
        return fewer

    def with_learned(self, learned: Iterable[LabelingFunction]) -> Self:
        more = copy(self)
        more._on = [*self, *learned]
        more.labels = Labels(function.label for function in more if function.label)
        return more

    def vote(self, document: Document, kb: Store) -> tuple[Note, list[Vote]]:
        if len(document.text) > LONGEST_NOTE:
            raise TaxalinkError(f"{document.name or 'the text'}: {TOO_LONG}")
        if HALF_A_PAIR.search(document.text):
            raise TaxalinkError(
                f"{document.name or 'the text'}: this has a lone surrogate. Replace it."
            )
        note = Note.read(document, kb, [function.rule for function in self.off])
        return note, collect_votes(note, self, self.labels)

    def check_labels(self, chosen: Iterable[Label] | None, others: Iterable[Label] = ()) -> None:
        """Refuse a label that neither the functions nor `others` have, unless one may give any."""
        if all(function.label for function in self):
            check_labels(chosen, [*self.labels.values(), *others])

    def check_attributes(self, others: Iterable[Label] = ()) -> None:
        """Refuse an attribute that is declared for a label that nothing produces."""
        declared: list[AttributeFunction | ContextFunction] = [*self.attributes, *self.context]
        for each in declared if all(function.label for function in self) else ():
            if unknown := each.labels - {*self.labels, *others}:
                raise each.error(f"is for {min(unknown)}, which no function or model finds.")

    @property
    def fingerprint(self) -> str:
        declared = [*self.declared, *self.attributes, *self.context]
        files = {*self.language.files, *(Path(each.file) for each in declared)}
        sources = sorted(path.read_bytes() for path in files if path.is_file())
        return fingerprint(sources, [function.name for function in self])


def load_functions(
    language: Language | Store, source: Functions = None, disable: Iterable[str] | str = ()
) -> FunctionSet:
    if not isinstance(source, str | Path):
        own = [source] if isinstance(source, Declaration) else source or ()
        return FunctionSet(language, own, _names(disable))
    found, off = read_file(
        path := Path(source), language if isinstance(language, Language) else language.language
    )
    try:
        return FunctionSet(language, found, _names(off) | _names(disable))
    except TaxalinkError as error:
        located = str(error).startswith(str(path))
        raise TaxalinkError(str(error) if located else f"{path}: {error}") from None


def _named(each: Declaration, number: int) -> Declaration:
    if not isinstance(each, Declaration):
        raise TaxalinkError(
            f"lfs has a {type(each).__name__}. Give labeling functions and attributes, or the "
            "path of one file."
        )
    return each if each.name else replace(each, name=f"function_{number}")


def _check_names(declared: Iterable[Declaration]) -> None:
    seen: dict[str, str] = {}
    for each in declared:
        if each.name in seen:
            raise each.error(f"is also the name of {seen[each.name]}. Rename it.")
        seen[each.name] = "a built-in function" if each.built_in else f"the one at line {each.line}"


def _names(given: object) -> frozenset[str]:
    """Return the names of one or more functions, each given by its name or as itself."""
    return frozenset(str(getattr(item, "name", item)) for item in as_list(given) if item)
