"""Serialising a note's result as one line, with offsets and codes but none of its text."""

import json
import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from taxalink.core import Document
from taxalink.formats.record import Record, RecordLayout
from taxalink.formats.source import Source, UnreadableNoteError
from taxalink.pipeline.annotating import Pipeline
from taxalink.support.errors import TaxalinkError
from taxalink.support.stopping import check_not_stopped

Outcome = Document | str
"""A note with its mentions, or the message that says why it has none."""

_NEAR = 2000  # characters around a mention in which to look first for text that it quotes
_EXACT = 400  # digits, so many that no float is rounded


def outcome_of(source: Source, pipeline: Pipeline, attributes: bool = True) -> Outcome:
    try:
        return pipeline.annotated(source.read(), attributes=attributes)
    except UnreadableNoteError as error:
        return str(error)
    except (TaxalinkError, OSError, ImportError):
        raise
    except Exception as error:  # its message may quote the note
        return f"{source.place}: a fault in taxalink ({type(error).__name__})."
    finally:
        check_not_stopped()  # a result that a signal may have cut short must not be stored


def stored(note: Outcome, layout: RecordLayout) -> str:
    if isinstance(note, str):
        return json.dumps(note)
    records = [layout.record(mention, _EXACT) for mention in note.mentions]
    anywhere = cache(note.text.find)

    def offsets(start: int, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        at = note.text.find(value, max(0, start - _NEAR), start + _NEAR)
        at = at if at >= 0 else anywhere(value)
        return {"at": at, "length": len(value)} if at >= 0 else value

    for record in records:
        del record["text"]
        _convert(record, layout, partial(offsets, record["start"]))
    return json.dumps([_checksum(note), note.language, records], separators=(",", ":"))


def restored(source: Source, result: str, layout: RecordLayout) -> Outcome:
    if isinstance(parsed := json.loads(result), str):
        return parsed
    checksum, language, records = parsed
    if checksum != _checksum(note := source.read()):
        raise TaxalinkError(f"{source.place}: this changed during the run. Run it afresh.")

    def words(value: Any) -> Any:
        return (
            note.text[value["at"] : value["at"] + value["length"]]
            if isinstance(value, dict)
            else value
        )

    for record in records:
        record["text"] = note.text[record["start"] : record["end"]]
        _convert(record, layout, words)
    return note.with_mentions(map(layout.mention, records), language)


def _convert(record: Record, layout: RecordLayout, convert: Callable[[Any], Any]) -> None:
    """Apply `convert`, in place, to each attribute value that may quote the note."""
    for attribute in layout.attributes:
        if not attribute.values and (value := record[attribute.name]):
            record[attribute.name] = (
                list(map(convert, value)) if attribute.several else convert(value)
            )


def _checksum(note: Document) -> int:
    return zlib.crc32(note.text.encode())
