"""Label Studio's JSON and JSON-MIN. Its offsets count characters, as Python's do."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from taxalink.core import Assertion, Document, Status
from taxalink.formats.record import Record
from taxalink.formats.tools.tasks import NOT_ANNOTATED, Task, from_utf16, name_in, span_record

_CHOICES = {
    "assertion": [str(each) for each in Assertion if each != Assertion.UNKNOWN],
    "status": list(map(str, Status)),
}
_SKIPPED = "Tasks left out because they were skipped"


def is_task(record: Mapping[str, Any]) -> bool:
    is_full = isinstance(record.get("data"), dict) and {"annotations", "predictions"} & {*record}
    return bool(is_full) or "annotation_id" in record


def tasks(record: Mapping[str, Any]) -> Iterator[Task]:
    """Yield a task for each annotation. Predictions are no gold."""
    if "annotation_id" in record:
        yield _minimal(record)
        return
    data, made = record["data"], record.get("annotations", ())
    name, text = name_in(data, record), _text(data)
    done = [each for each in made if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        yield Task(name, text, left_out=_SKIPPED if made else NOT_ANNOTATED)
    for each in done:
        results = [result for result in each["result"] if "start" in result.get("value", ())]
        details: dict[str, Record] = {}
        for result in results:
            said = result["value"].get("choices") or result["value"].get("text")
            if (key := result["from_name"].lower()) in (*_CHOICES, "code") and said:
                details.setdefault(result["id"], {})[key] = said[0]
        spans = [
            span | details.get(result.get("id"), {})
            for result in results
            for span in _spans(text, result["value"])
        ]
        rank = bool(each.get("ground_truth")), each.get("updated_at") or ""
        yield Task(name, text, spans, rank=rank)


def _minimal(record: Mapping[str, Any]) -> Task:
    """Read a record of JSON-MIN, which does not tie a choice to its span."""
    name, text = name_in(record), _text(record)
    if not record["annotation_id"]:
        return Task(name, text, left_out=NOT_ANNOTATED)
    lists = (value for value in record.values() if isinstance(value, list))
    regions = (each for values in lists for each in values if isinstance(each, dict))
    spans = [span for region in regions for span in _spans(text, region)]
    return Task(name, text, spans, rank=(False, record.get("updated_at") or ""))


def _text(data: Mapping[str, Any]) -> str:
    """Return the note, which is the longest string if the project does not call it "text"."""
    strings = (value for value in data.values() if isinstance(value, str))
    return data["text"] if isinstance(data.get("text"), str) else max(strings, key=len)


def _spans(text: str, region: Mapping[str, Any]) -> Iterator[Record]:
    for label in region.get("labels") or ():
        start, end = region["start"], region["end"]
        quoted = (region.get("text") or text[start:end]).replace("\\n", " ").split()
        if text[start:end].replace("\\n", " ").split() != quoted:  # as its old versions counted
            start, end = from_utf16(text, start), from_utf16(text, end)
            if text[start:end].split() != quoted:
                raise IndexError
        yield span_record(text, start, end, label)


def pre_annotation(note: Document) -> Record:
    results = []
    for number, m in enumerate(note.mentions, 1):
        values: list[tuple[str, str, Record]] = [("label", "labels", {"labels": [m.label]})]
        for name, known in _CHOICES.items():
            if (value := m.attributes.get(name)) in known:
                values.append((name, "choices", {"choices": [value]}))
        if m.code:
            values.append(("code", "textarea", {"text": [str(m.code)]}))
        place = {"start": m.start, "end": m.end, "text": m.text}
        results += [
            {"id": f"T{number}", "from_name": name, "to_name": "text", "type": kind}
            | {"value": place | value}
            for name, kind, value in values
        ]
    data = {"filename": note.name, "text": note.text}
    prediction = {"model_version": "taxalink", "result": results}
    return {"data": data | {k: v for k, v in note.metadata.items() if k not in data}} | {
        "predictions": [prediction]
    }


def configuration(labels: Iterable[str]) -> str:
    """Return the labelling configuration that a project needs for the pre-annotations."""
    view = Element("View")
    listed = SubElement(view, "Labels", name="label", toName="text")
    for label in labels:
        SubElement(listed, "Label", value=label)
    SubElement(view, "Text", name="text", value="$text")
    of_a_span = {"toName": "text", "perRegion": "true"}
    for name, values in _CHOICES.items():
        choices = SubElement(view, "Choices", of_a_span, name=name, showInline="true")
        for value in values:
            SubElement(choices, "Choice", value=value)
    SubElement(view, "TextArea", of_a_span, name="code", editable="true", maxSubmissions="1")
    indent(view)
    return tostring(view, "unicode") + "\n"
