"""Running a Hugging Face token classifier on a note."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from taxalink.lexicon.note import Note
from taxalink.support.errors import TaxalinkError
from taxalink.support.extras import require_extra
from taxalink.support.threads import fork_safe_lock

_BATCH = 16  # sentences
_LONGEST_INPUT = 512  # pieces, for an encoder that states no limit


class TokenClassifier:
    def __init__(self, source: Path | str) -> None:
        """Load a model from a folder, or by its name on the hub. None of its own code is run."""
        require_extra("train", "running a Hugging Face model")
        import transformers

        from taxalink.models.pretrained import loading

        with loading(source, "token classifier", "one"):
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            model, report = transformers.AutoModelForTokenClassification.from_pretrained(
                source, trust_remote_code=False, output_loading_info=True
            )
            pieces = tokenizer.backend_tokenizer.model
        if report["missing_keys"]:  # transformers would fill them with random weights
            raise TaxalinkError(f"{source}: this model is not trained to classify tokens.")
        # RoBERTa keeps two positions for itself.
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_INPUT) - 2
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions)
        # Only WordPiece marks where a word goes on. With others, "first" joins punctuation to it.
        knows_words = bool(getattr(pieces, "continuing_subword_prefix", None))
        self._pipeline = transformers.pipeline(
            "token-classification",
            model=model,
            tokenizer=tokenizer,
            aggregation_strategy="first" if knows_words else "simple",
            stride=tokenizer.model_max_length // 4,
            batch_size=_BATCH if tokenizer.pad_token else 1,
        )
        self._lock = fork_safe_lock()  # a fast tokenizer cannot be shared by threads
        tags = model.config.id2label.values()
        self.labels = {tag[2:] if tag[:2] in ("B-", "I-") else tag for tag in tags} - {"O"}

    def find(self, note: Note) -> Iterator[tuple[int, int, str]]:
        """Yield the offsets and label of each entity. Sentences of like length share a batch."""
        starts, ends = note.tokens.starts, note.tokens.ends
        places = [(starts[each.start], ends[each.stop - 1]) for each in note.sentences]
        places.sort(key=lambda place: place[1] - place[0])
        texts = [note.document.text[start:end] for start, end in places]
        with self._lock:
            results: list[Any] = self._pipeline(texts) if texts else []
        for (start, _), entities in zip(places, results, strict=True):
            for entity in entities:
                yield start + entity["start"], start + entity["end"], entity["entity_group"]
