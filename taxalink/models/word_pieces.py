"""Reading a SentencePiece vocabulary as WordPiece.

transformers' pipeline finds the edges of words by WordPiece's "##". Without it, it goes by spaces,
and takes the comma in "gato," for part of the word.
"""

import json

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

_START, _CONTINUED = "▁", "##"


def use_word_pieces(tokenizer: Tokenizer, encoder: transformers.PreTrainedModel) -> None:
    """Convert a SentencePiece tokenizer in place, and leave any other. Pieces keep their ids.

    A character that could not start a word gets a piece for that, with a copy of its embedding.
    """
    settings = json.loads(tokenizer.to_str())
    unknown = settings["model"].get("unk_id")  # which only Unigram models have
    if unknown is None or "Metaspace" not in str(settings["pre_tokenizer"]):
        return
    added = tokenizer.get_added_tokens_decoder()
    pieces = [str(tokenizer.id_to_token(n)) for n in range(tokenizer.get_vocab_size())]
    ids = {(piece if n in added else _renamed(piece)): n for n, piece in enumerate(pieces)}
    copied = [n for n, piece in enumerate(pieces) if len(piece) == 1 and piece not in ids]
    ids |= {pieces[source]: n for n, source in enumerate(copied, len(pieces))}
    tokenizer.model = models.WordPiece(ids, unk_token=pieces[unknown])
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.decoder = decoders.WordPiece()
    words = encoder.resize_token_embeddings(len(pieces) + len(copied), mean_resizing=False)
    with torch.no_grad():
        words.weight[len(pieces) :] = words.weight[copied]


def _renamed(piece: str) -> str:
    if not piece.startswith(_START):
        return _CONTINUED + piece
    word = piece.removeprefix(_START)
    return word if word and not word.startswith(_CONTINUED) else piece  # so that none collide
