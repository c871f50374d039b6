"""The vectors of the KB's names, and the embedder that puts a mention among them, with no torch."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from taxalink.models.folder import loaded
from taxalink.models.session import Session
from taxalink.models.tagger import NETWORK, SETTINGS, TOKENIZER
from taxalink.models.windows import Windows
from taxalink.support.threads import cached_property

_VECTORS = "vectors.npy"
_STEPS = 127  # of a stored value, on each side of zero


class NameVectors:
    """The large files are read when the first text is looked up."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        settings = json.loads((folder / SETTINGS).read_text("utf-8"))
        self._texts: list[str] = list(settings["names"])
        self._window = int(settings["window"])
        self._centre = np.array(settings["centre"], dtype=np.float32)
        self._stored = np.load(folder / _VECTORS, mmap_mode="r", allow_pickle=False)
        if self._stored.shape != (len(self._texts), len(self._centre)):
            raise ValueError("the vectors are not those of the names")
        for name in (NETWORK, TOKENIZER):
            (folder / name).stat()
        self._network = Session(folder / NETWORK, lazy=True)
        self._with = lru_cache(4)(self._extended)
        self.nearest = lru_cache(10_000)(self._nearest)

    @staticmethod
    def save(folder: Path, texts: Sequence[str], vectors: NDArray[np.float32], window: int) -> None:
        """Write the names' vectors, centred and in 8 bits, beside an exported embedder."""
        centre = vectors.mean(axis=0)
        np.save(folder / _VECTORS, in_eight_bits(vectors - centre)[0], allow_pickle=False)
        settings = {"window": window, "centre": centre.tolist(), "names": texts}
        (folder / SETTINGS).write_text(json.dumps(settings) + "\n", "utf-8")

    def _nearest(self, text: str, limit: int, added: frozenset[str]) -> list[tuple[str, float]]:
        """Return the nearest of the stored and the `added` names, with their cosines."""
        texts, more = self._with(added)
        vector = self._embed(text)
        cosines = np.concatenate([self._vectors @ vector, more @ vector])
        return [
            (texts[at], float(cosines[at])) for at in np.argsort(-cosines, kind="stable")[:limit]
        ]

    def _extended(self, added: frozenset[str]) -> tuple[list[str], NDArray[np.float32]]:
        """Return all the names, and the vectors of the added ones that are not stored."""
        new = sorted(added.difference(self._texts))
        vectors = np.array(list(map(self._embed, new)), dtype=np.float32)
        return self._texts + new, vectors.reshape(len(new), len(self._centre))

    def _embed(self, text: str) -> NDArray[np.float32]:
        """Embed one text by itself, so that no rounding depends on a batch."""
        window = self._windows.of_words(text.split())
        pieces = window.pieces[None].astype(np.int64)
        (states,) = self._network.run({"pieces": pieces, "mask": np.ones_like(pieces)})
        return _unit(window.pooled(states[0]) - self._centre)

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        return _unit(np.asarray(self._stored, dtype=np.float32))

    @cached_property
    def _windows(self) -> Windows:
        tokenizer = loaded(self._folder / TOKENIZER, lambda path: Tokenizer.from_file(str(path)))
        return Windows(tokenizer, self._window)


def in_eight_bits(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Quantise the rows, and return the integers and the factor that restores each row."""
    scales = (np.abs(rows).max(axis=1, keepdims=True) + 1e-9) / _STEPS
    return (rows / scales).round().astype(np.int8), scales


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
