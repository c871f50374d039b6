"""The tagger's network, and its export."""

import json
import logging
import warnings
from pathlib import Path
from typing import cast

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from taxalink.errors import TaxalinkError
from taxalink.models.recipe import Recipe
from taxalink.models.tagger import NETWORK, SETTINGS, TOKENIZER
from taxalink.models.tags import BLIND, TAGS
from taxalink.models.windows import INPUTS, Windows

_VOTE_LOGIT = 4.0


class Network(nn.Module):
    """An encoder that reads the rules' pooled votes beside the text.

    Untrained, it repeats the votes, so a little training cannot leave it far below the rules.
    """

    def __init__(self, encoder: transformers.PreTrainedModel) -> None:
        super().__init__()
        self.encoder = encoder
        self.words = cast(nn.Embedding, encoder.get_input_embeddings())
        self.words.requires_grad_(False)  # they are most of the weights
        self.votes = nn.Embedding(BLIND + 1, self.words.embedding_dim)
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(encoder.config.hidden_size, len(TAGS))
        self.shortcut = nn.Buffer(_VOTE_LOGIT * torch.eye(BLIND + 1, len(TAGS)))
        for weights in (self.votes.weight, self.head.weight, self.head.bias):
            nn.init.zeros_(weights)

    def forward(self, pieces: Tensor, votes: Tensor, mask: Tensor) -> Tensor:
        embedded = self.words(pieces) + self.votes(votes)
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        logits: Tensor = self.head(self.dropout(states)) + self.shortcut[votes]
        return logits


def load_encoder(recipe: Recipe) -> tuple[Network, Windows]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.manual_seed(recipe.seed)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            recipe.encoder, trust_remote_code=False
        )
        encoder = transformers.AutoModel.from_pretrained(
            recipe.encoder,
            trust_remote_code=False,
            attn_implementation="eager",
            dtype=torch.float32,
        )
        # RoBERTa keeps two positions for itself.
        size = min(recipe.window, encoder.config.max_position_embeddings - 2)
        windows = Windows(Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()), size)
        return Network(encoder), windows
    except Exception as error:  # the hub, the tokenizer and safetensors each raise their own
        cause = str(error).partition("\n")[0]
        raise TaxalinkError(
            f"{recipe.encoder}: this encoder cannot be loaded ({cause}). Give a folder that holds "
            "a BERT-like model with its tokenizer, or the name of one on a hub you can reach."
        ) from None


def export(network: Network, windows: Windows, folder: Path) -> None:
    folder.mkdir()
    windows.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    (folder / SETTINGS).write_text(json.dumps({"window": windows.size}) + "\n", "utf-8")
    example = tuple(torch.ones((2, 8), dtype=torch.int64) for _ in INPUTS)
    free = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.cpu().eval(),
            example,
            input_names=INPUTS,
            dynamic_shapes=[{0: free, 1: free}] * len(INPUTS),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    program.save(folder / NETWORK)
