"""The tagger's network."""

from typing import Any, cast

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from taxalink.models.features import Hint
from taxalink.models.pretrained import loading
from taxalink.models.recipe import Recipe
from taxalink.models.tags import END, TagSet
from taxalink.models.windows import Windows
from taxalink.models.word_pieces import use_word_pieces

_VOTE_LOGIT = 4.0


class Network(nn.Module):
    """An encoder that reads the rules' pooled votes beside the text.

    Untrained, it repeats the votes, so a little training cannot leave it far below the rules.
    """

    def __init__(
        self, encoder: transformers.PreTrainedModel, tag_set: TagSet, recipe: Recipe
    ) -> None:
        super().__init__()
        self.encoder, self.tag_set, count = encoder, tag_set, tag_set.size
        self.words = cast(nn.Embedding, encoder.get_input_embeddings())
        self.words.requires_grad_(not recipe.freeze_embeddings)
        self.votes = nn.Embedding(count + 1, self.words.embedding_dim)
        self.hints = nn.Embedding(len(Hint), self.words.embedding_dim)
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(encoder.config.hidden_size, count + 1)
        by_vote = _VOTE_LOGIT * torch.eye(count + 1, count + 1)
        by_vote[:, END] = -_VOTE_LOGIT
        self.by_vote = nn.Buffer(by_vote)
        self.by_end = nn.Buffer(
            torch.tensor([[0.0] * (count + 1), [0.0] * count + [2 * _VOTE_LOGIT]])
        )
        for weights in (self.votes.weight, self.hints.weight, self.head.weight, self.head.bias):
            nn.init.zeros_(weights)

    def forward(
        self, pieces: Tensor, mask: Tensor, votes: Tensor, hints: Tensor, ends: Tensor
    ) -> Tensor:
        embedded = self.words(pieces) + self.votes(votes) + self.hints(hints)
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        logits: Tensor = self.head(self.dropout(states)) + self.by_vote[votes] + self.by_end[ends]
        return logits


def load_encoder(recipe: Recipe) -> tuple[transformers.PreTrainedModel, Windows]:
    torch.manual_seed(recipe.seed)
    with loading(recipe.encoder, "encoder", "a BERT-like model"):
        tokenizer = Tokenizer.from_str(_load_tokenizer(recipe).backend_tokenizer.to_str())
        config = transformers.AutoConfig.from_pretrained(recipe.encoder, trust_remote_code=False)
        _keep_layers(config, recipe.layers)
        encoder = transformers.AutoModel.from_pretrained(
            recipe.encoder,
            config=config,
            trust_remote_code=False,
            attn_implementation="eager",
            dtype=torch.float32,
        )
        if config.model_type == "longformer":
            encoder = _as_roberta(encoder)
        if not (recipe.use_votes or recipe.impact_taggers):
            use_word_pieces(tokenizer, encoder)
        # RoBERTa keeps two positions for itself.
        size = min(recipe.window, encoder.config.max_position_embeddings - 2)
        return encoder, Windows(tokenizer, size, recipe.context)


def special_tokens(recipe: Recipe) -> dict[str, str]:
    """The special tokens of an encoder that `load_encoder` has loaded, by their roles."""
    return {role: str(token) for role, token in _load_tokenizer(recipe).special_tokens_map.items()}


def _load_tokenizer(recipe: Recipe) -> Any:
    return transformers.AutoTokenizer.from_pretrained(recipe.encoder, trust_remote_code=False)


def _as_roberta(longformer: transformers.PreTrainedModel) -> transformers.PreTrainedModel:
    """Convert to RoBERTa, which is equivalent on short inputs and can be exported to ONNX."""
    settings = longformer.config.to_dict()
    del settings["model_type"]
    config = transformers.RobertaConfig(**settings)
    roberta = transformers.AutoModel.from_config(config, attn_implementation="eager")
    roberta.load_state_dict(longformer.state_dict(), strict=False)
    return cast(transformers.PreTrainedModel, roberta)


def _keep_layers(config: transformers.PretrainedConfig, layers: int) -> None:
    """Keep the first `layers` layers, or all for 0, and cut per-layer settings to match."""
    if 0 < layers < (count := config.num_hidden_layers):
        for name, value in config.to_dict().items():
            if isinstance(value, list | tuple) and len(value) == count and name != "architectures":
                setattr(config, name, value[:layers])
        config.num_hidden_layers = layers
