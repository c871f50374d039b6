"""The stage of a model folder that links the user's labels to their terminologies."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from taxalink.core import Document, Label
from taxalink.kb import Store
from taxalink.kb.terms import term_key
from taxalink.linker.term_training import fit_term_ranker
from taxalink.models.folder import TERM_RANKERS
from taxalink.models.name_embedding import embed

if TYPE_CHECKING:
    from taxalink.models.vectors import Vectors

log = logging.getLogger(__name__)

_MOST_EMBEDDED = 100_000  # names, which take about ten minutes on a processor


def fit_terms(
    folder: Path,
    labels: Sequence[Label],
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: Store,
    embedder: "Vectors | None",
    seed: int,
) -> None:
    folder.mkdir()
    rankers = {}
    for label in labels:
        texts = sorted({term_key(n.text) for n in kb.terminologies[label].names() if n.code})
        if embedder and len(texts) > _MOST_EMBEDDED:
            log.warning("%s has too many names to embed, so it is linked by words alone.", label)
            texts = []
        nearest = embed(folder / label, embedder, texts, [*weak, *gold])
        log.info("Fitting the ranker of %s", label)
        rankers[label] = fit_term_ranker(label, weak, gold, kb, seed, nearest).as_json()
    (folder / TERM_RANKERS).write_text(
        json.dumps(rankers, indent=1, sort_keys=True) + "\n", "utf-8"
    )
