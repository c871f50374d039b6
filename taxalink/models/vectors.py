"""Vectors for words from a recipe's embedder, which is not trained further."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from taxalink.models.network import load_encoder
from taxalink.models.recipe import Recipe
from taxalink.models.trainer import best_device, has_bfloat16
from taxalink.models.windows import batches, padded
from taxalink.progress import progress

_BATCH_PIECES = 1500


class Vectors:
    def __init__(self, recipe: Recipe) -> None:
        self._device = best_device()
        encoder, self._windows = load_encoder(
            replace(recipe, encoder=recipe.embedder, layers=0, use_votes=True)
        )
        precision = torch.bfloat16 if has_bfloat16(self._device) else torch.float32
        self._encoder = encoder.eval().to(self._device, precision)

    def __call__(self, names: Iterable[Sequence[str]]) -> NDArray[np.float32]:
        """For each name's words, the mean of their pieces' last states."""
        windows = list(map(self._windows.of_words, names))
        found = np.zeros((len(windows), self._encoder.config.hidden_size), dtype=np.float32)
        groups = batches([len(window.pieces) for window in windows], _BATCH_PIECES)
        for group in progress(groups, "Embedding words"):
            chosen = [windows[at] for at in group]
            inputs = padded([(w, np.zeros((3, len(w.pieces)), dtype=np.int64)) for w in chosen])
            pieces, mask = (
                torch.from_numpy(inputs[k]).to(self._device) for k in ("pieces", "mask")
            )
            with torch.inference_mode():
                states = self._encoder(pieces, attention_mask=mask).last_hidden_state
            for at, window, row in zip(group, chosen, states.float().cpu().numpy(), strict=True):
                found[at] = row[np.flatnonzero(window.owners >= 0)].mean(axis=0)
        return found
