"""A trained model as a labeling function: one of ours, or a Hugging Face token classifier."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from taxalink.core import Code, Label
from taxalink.labeling.declaration import error_here, read_label
from taxalink.labeling.function import LabelingFunction, declared
from taxalink.labeling.function_set import Functions, load_functions
from taxalink.languages import get_language
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.models.folder import MANIFEST
from taxalink.pipeline.annotating import Pipeline, check_fit
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model import load_model

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MOST_NOTES = 25_000  # whose results are remembered, which is more than a recipe trains on


class _Found(NamedTuple):
    """A mention without its text, so that no words of a note are remembered."""

    start: int
    end: int
    label: Label
    code: Code | None = None
    nested: bool = False


_Finder = Callable[[Note, KnowledgeBase], Iterable[_Found]]


def from_model(
    model: Path | str,
    labels: Mapping[str, str] | None = None,
    *,
    lfs: Functions = None,
    name: str = "",
) -> LabelingFunction:
    """Return a labeling function that votes for a model's mentions. It reads each note once.

    Args:
        model: A folder that `train` or `export` wrote, or a Hugging Face token classifier's
            folder or name.
        labels: Your label for each of the model's. Its other labels are then left out.
        lfs: The functions with which a model of ours was trained.
        name: The function's name, where no variable of a file gives it one.
    """
    wanted = {theirs: read_label(ours) for theirs, ours in (labels or {}).items()}
    find = _classifier(model, wanted) if _is_a_classifier(model) else _ours(model, wanted, lfs)
    remembered: dict[tuple[str, bytes], list[_Found]] = {}

    def rule(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
        reader = f"{kb.facts['fingerprint']} {kb.language.code}"
        key = reader, hashlib.sha256(doc.document.text.encode()).digest()
        if (found := remembered.get(key)) is None:
            if len(remembered) >= _MOST_NOTES:
                remembered.clear()
            found = remembered[key] = list(find(doc, kb))
        for start, end, label, code, nested in found:
            if len(span := doc.span(start, end)):
                yield replace(span, code=code, label=label, nested=nested)

    return declared(name, None, rule, f"The model in {model}.")


def _is_a_classifier(model: Path | str) -> bool:
    if (path := Path(model)).exists():
        return (path / "config.json").is_file() and not (path / MANIFEST).exists()
    return isinstance(model, str) and bool(_HUB_NAME.fullmatch(model)) and not path.parent.exists()


def _classifier(source: Path | str, wanted: Mapping[str, Label]) -> _Finder:
    from taxalink.models.token_classifier import TokenClassifier

    classifier = TokenClassifier(source)
    if unknown := wanted.keys() - classifier.labels:
        has = ", ".join(sorted(classifier.labels))
        raise error_here(f"{source} has no label {min(unknown)!r}. It has: {has}.")
    ours = wanted or {label: read_label(label) for label in classifier.labels}
    return lambda doc, kb: (
        _Found(start, end, ours[label])
        for start, end, label in classifier.find(doc)
        if label in ours
    )


def _ours(folder: Path | str, wanted: Mapping[str, Label], lfs: Functions) -> _Finder:
    model = load_model(folder)
    functions = load_functions(get_language(model.language), lfs)
    check_fit(model, functions, given=lfs is not None)

    @cache
    def pipeline(kb: KnowledgeBase) -> Pipeline:
        """The KB is opened anew, since it may have the learned names of another model."""
        return Pipeline(KnowledgeBase(kb.database, model.language or kb.language), model, functions)

    def find(doc: Note, kb: KnowledgeBase) -> Iterator[_Found]:
        _, mentions = pipeline(kb).read(doc.document.text, context=False)
        covered = {True: 0, False: 0}  # how far each layer's mentions reach so far
        for m in sorted(mentions, key=lambda m: (m.start, -m.end)):
            nested = m.end <= covered[m.label.built_in]
            covered[m.label.built_in] = max(m.end, covered[m.label.built_in])
            if label := wanted.get(m.label) if wanted else m.label:
                yield _Found(m.start, m.end, label, m.code if label.linked else None, nested)

    return find
