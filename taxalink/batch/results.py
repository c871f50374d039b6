"""A note's result as one line, which holds offsets and codes and none of its text."""

import json
import zlib
from dataclasses import replace
from functools import lru_cache

from taxalink.corpus import Assertion, Code, Document, Label, Mention
from taxalink.corpus.source import Source, UnreadableNoteError
from taxalink.errors import TaxalinkError
from taxalink.pipeline import Pipeline

_code = lru_cache(10_000)(Code.parse)


def result_of(source: Source, pipeline: Pipeline) -> str:
    try:
        note = source.read()
        mentions = pipeline.annotate(note.text, note.name)
    except UnreadableNoteError as error:
        return json.dumps(str(error))
    except (TaxalinkError, OSError, ImportError):
        raise
    except Exception as error:  # its message may quote the note
        return json.dumps(f"{source.place}: a fault in taxalink ({type(error).__name__}).")
    rows = [
        (
            *(m.start, m.end, m.label, m.code and str(m.code), m.probability, m.voters, m.reason),
            *(m.confidence, [(str(code), p) for code, p in m.runners_up], m.assertion, m.impact),
            m.cue and (note.text.index(m.cue), len(m.cue)),
        )
        for m in mentions
    ]
    return json.dumps([_checksum(note), rows], separators=(",", ":"))


def restored(source: Source, result: str) -> Document | str:
    """The note with its mentions, or the message that says why it has none."""
    if isinstance(stored := json.loads(result), str):
        return stored
    checksum, rows = stored
    note, mentions = source.read(), []
    if checksum != _checksum(note):
        raise TaxalinkError(f"{source.place}: this changed during the run. Run it afresh.")
    for start, end, label, code, probability, voters, reason, *rest in rows:
        confidence, others, assertion, impact, cue = rest
        mention = Mention(
            start,
            end,
            Label(label),
            note.text[start:end],
            code and _code(code),
            probability,
            tuple(voters),
            reason,
            confidence,
            tuple((_code(other), p) for other, p in others),
            assertion and Assertion(assertion),
            cue and note.text[cue[0] : sum(cue)],
            tuple(impact),
        )
        mentions.append(mention)
    return replace(note, mentions=tuple(mentions))


def _checksum(note: Document) -> int:
    return zlib.crc32(note.text.encode())
