"""Vectors for words from a recipe's embedder, which is not trained further."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding

from taxalink.models.export import quantise_by_blocks, write_onnx
from taxalink.models.name_vectors import in_eight_bits
from taxalink.models.network import load_encoder
from taxalink.models.recipe import Recipe
from taxalink.models.tagger import NETWORK, TOKENIZER
from taxalink.models.trainer import best_device, has_bfloat16
from taxalink.models.windows import batches, padded
from taxalink.support.errors import TaxalinkError
from taxalink.support.progress import progress

_BATCH_PIECES = 1500
_BLOCK = 10_000  # embeddings quantised at a time, which bounds the memory


class Vectors:
    def __init__(self, recipe: Recipe) -> None:
        self._device = best_device()
        self.translates = recipe.translate
        encoder, self.windows = load_encoder(
            replace(recipe, encoder=recipe.embedder, layers=0, use_votes=True)
        )
        self._precision = torch.bfloat16 if has_bfloat16(self._device) else torch.float32
        self._encoder = encoder.eval().to(self._device, self._precision)
        self._known: dict[tuple[str, ...], NDArray[np.float32]] = {}

    def __call__(self, names: Iterable[Sequence[str]]) -> NDArray[np.float32]:
        """Return each name's vector, the mean of its pieces' last states. Vectors are cached."""
        asked = list(map(tuple, names))
        new = [words for words in dict.fromkeys(asked) if words not in self._known]
        windows = list(map(self.windows.of_words, new))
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
                self._known[new[at]] = window.pooled(row)
        found = np.array([self._known[words] for words in asked], dtype=np.float32)
        return found.reshape(len(asked), self._encoder.config.hidden_size)

    def export(self, folder: Path, is_needed: Callable[[str], bool]) -> None:
        """Write the tokenizer, and the encoder in 8 bits with only the word pieces needed."""
        tokenizer, encoder = self.windows.tokenizer, self._encoder
        tokenizer.save(str(folder / TOKENIZER), pretty=False)
        words = cast(nn.Embedding, encoder.get_input_embeddings())
        pieces = range(min(tokenizer.get_vocab_size(), words.num_embeddings))
        needed = [piece for piece in pieces if is_needed(tokenizer.decode([piece]))]
        network = _Pruned(encoder, words, needed)
        encoder.set_input_embeddings(nn.Embedding(1, words.embedding_dim))  # or export copies them
        try:
            write_onnx(network.float(), ("pieces", "mask"), (2, 8), folder / NETWORK)
        except torch.onnx.OnnxExporterError:
            raise TaxalinkError("this kind of embedder cannot be exported to ONNX.") from None
        finally:
            encoder.set_input_embeddings(words)
            encoder.to(self._device, self._precision)
        quantise_by_blocks(folder / NETWORK)


class _Pruned(nn.Module):
    """An encoder that stores the embeddings of some word pieces, and takes the others for zeros."""

    def __init__(self, encoder: nn.Module, words: nn.Embedding, needed: list[int]) -> None:
        super().__init__()
        pieces = torch.tensor(needed, dtype=torch.int64)
        blocks = (words.weight.detach()[block] for block in pieces.split(_BLOCK))
        tables = (torch.zeros(1, words.embedding_dim), *blocks)
        values, scales = zip(*(in_eight_bits(t.float().cpu().numpy()) for t in tables), strict=True)
        self.encoder = encoder
        self.values = nn.Buffer(torch.from_numpy(np.concatenate(values)))
        self.scales = nn.Buffer(torch.from_numpy(np.concatenate(scales)))
        self.rows = nn.Buffer(torch.zeros((words.num_embeddings, 1), dtype=torch.int64))
        self.rows[pieces, 0] = 1 + torch.arange(len(needed))

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        rows = embedding(pieces, self.rows)[..., 0]
        embedded = embedding(rows, self.values).float() * embedding(rows, self.scales)
        states: Tensor = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        return states
