"""The stage of a model folder that lets the linker compare names by meaning."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from taxalink.core import Document
from taxalink.kb import Store
from taxalink.kb.records import BUNDLED, USER
from taxalink.linker.annotations import coded_organisms
from taxalink.linker.meaning import Nearest, as_embedded, has_meaning
from taxalink.models.recipe import Recipe
from taxalink.support.errors import TaxalinkError

if TYPE_CHECKING:
    from taxalink.models.vectors import Vectors

log = logging.getLogger(__name__)

_LATIN = frozenset(map(chr, range(0x250)))  # up to the end of Latin Extended-B


def load_embedder(recipe: Recipe, *, for_names: bool) -> "Vectors | None":
    """Return the recipe's embedder, or None if it has none or loading it fails.

    A failure is an error only with `for_names`, and only if the embedder is also the encoder.
    """
    if not recipe.embedder:
        return None
    from taxalink.models.vectors import Vectors

    try:
        return Vectors(recipe)
    except TaxalinkError as error:
        if for_names and recipe.embedder == recipe.encoder:
            raise
        log.warning("%s Going on with no embedder, which learns and links fewer names.", error)
        return None


def fit_meaning(
    folder: Path,
    vectors: "Vectors | None",
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: Store,
) -> Nearest | None:
    """Write the embedder, and the vectors of the KB's names and the gold's, if there are any."""
    return embed(folder, vectors, embedded_names(kb, weak, gold) if vectors else [], [*weak, *gold])


def embed(
    folder: Path, vectors: "Vectors | None", texts: Sequence[str], notes: Sequence[Document]
) -> Nearest | None:
    """Write the embedder, with the word pieces of the notes' alphabet, and the texts' vectors."""
    if not (vectors and texts):
        return None
    from taxalink.models.name_vectors import NameVectors

    log.info("Embedding %d names for the linker", len(texts))
    alphabet = _LATIN.union(*texts, *(note.text.lower() for note in notes))
    folder.mkdir()
    try:
        vectors.export(folder, lambda piece: piece == piece.lower() and alphabet.issuperset(piece))
    except TaxalinkError as error:
        log.warning("The linker will not compare names by meaning: %s", error)
        shutil.rmtree(folder)
        return None
    NameVectors.save(folder, texts, vectors(map(str.split, texts)), vectors.windows.size)
    return NameVectors(folder).nearest


def embedded_names(kb: Store, weak: Sequence[Document], gold: Sequence[Document]) -> list[str]:
    """Return the names to embed: those of the lexicons in use, the user, the gold, and NCBI.

    NCBI gives its English names. Those of several words count only for the core's taxa, since most
    others are obscure.
    """
    read = {None, kb.language.code, *(note.language for note in [*weak, *gold])}
    bundled = (name for name in kb.everywhere.lexicon(BUNDLED) if name.kind.language in read)
    common = (
        name
        for name in kb.index.common_names()
        if " " not in name.text or all(map(kb.drift.core.find, name.code.taxids))
    )
    names = filter(has_meaning, [*bundled, *kb.everywhere.lexicon(USER), *common])
    annotated = (mention.text for note in gold for _, mention, _ in coded_organisms(note))
    return sorted(set(map(as_embedded, [*(name.text for name in names), *annotated])))
