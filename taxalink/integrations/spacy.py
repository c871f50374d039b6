"""The spaCy component."""

import os
import shutil
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from taxalink.formats.docbin import SPANS_KEY, char_span, mark
from taxalink.pipeline.annotating import Pipeline, load
from taxalink.support.files import replacing

_MODEL, _KB = "model", "kb.sqlite"


@Language.factory(
    "taxalink",
    default_config=dict.fromkeys(("model", "kb", "lfs", "language")) | {"spans_key": SPANS_KEY},
    assigns=["doc.spans"],
    retokenizes=True,
)
class Component:
    """A component that puts mentions in `doc.spans`, with their codes as `kb_id_`.

    Args:
        nlp, name: The spaCy pipeline and the component's name in it, which spaCy passes.
        model: A model folder. Default: rules alone.
        kb: A KB file. Default: yours if you have one, or the core.
        lfs: A Python file of your own labeling functions.
        language: The notes' language, such as "es". Default: each note's own.
        spans_key: The key in `doc.spans` under which to put the mentions.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str | None,
        kb: str | None,
        lfs: str | None,
        language: str | None,
        spans_key: str,
    ) -> None:
        self._model, self._kb, self._key = model, kb, spans_key
        self._load = partial(load, lfs=lfs, language=language)
        # Loaded late, since `from_disk` may bring other paths; and by process, since `nlp.pipe`
        # forks, and an SQLite connection must not cross a fork.
        self._pipelines: dict[int, Pipeline] = {}

    def __call__(self, doc: Doc) -> Doc:
        if (process := os.getpid()) not in self._pipelines:
            self._pipelines[process] = self._load(self._model, self._kb)
        mentions = (pipeline := self._pipelines[process]).annotate(doc.text)
        _split_at(doc, {edge for mention in mentions for edge in (mention.start, mention.end)})
        mark(doc, mentions, pipeline.layout, self._key)
        doc.spans[self._key].attrs["language"] = mentions.language
        return doc

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pipelines": {}}

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        """Copy in the model and the KB, but not the labeling functions, which are code.

        Args:
            path: The folder to write.
            exclude: Ignored; spaCy passes it.
        """
        with replacing(Path(path), folder=True) as draft:
            draft.mkdir()
            if self._model:
                shutil.copytree(self._model, draft / _MODEL)
            if self._kb:
                shutil.copyfile(self._kb, draft / _KB)

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> Self:
        """Use the model and the KB that `to_disk` saved.

        Args:
            path: The folder that `to_disk` wrote.
            exclude: Ignored; spaCy passes it.
        """
        self._model = self._model and str(Path(path, _MODEL).resolve())
        self._kb = self._kb and str(Path(path, _KB).resolve())
        self._pipelines = {}
        return self


def _split_at(doc: Doc, edges: set[int]) -> None:
    """Cut the tokens that have a mention's edge inside, as "anti-VIH" has."""
    cuts: dict[int, list[int]] = {}
    for edge in sorted(edges):
        around = doc.char_span(edge, edge + 1, alignment_mode="expand")
        if around and around[0].idx < edge < around[0].idx + len(around[0]):
            cuts.setdefault(around[0].i, []).append(edge - around[0].idx)
    if not cuts:
        return
    # Other components' spans count tokens, and spaCy does not move them.
    groups = {
        key: (group, [(s.start_char, s.end_char, s.label_, s.kb_id_, s.id_) for s in group])
        for key, group in doc.spans.items()
    }
    with doc.retokenize() as retokenizer:
        for position, inside in cuts.items():
            token = doc[position]
            parts = [token.text[a:b] for a, b in pairwise([0, *inside, len(token)])]
            head = (token, 0) if token.head == token else token.head
            retokenizer.split(token, parts, [head, *[(token, 0)] * len(inside)])
    for key, (group, places) in groups.items():
        spans = [char_span(doc, *place) for place in places]
        doc.spans[key] = SpanGroup(doc, name=group.name, attrs=group.attrs, spans=spans)
