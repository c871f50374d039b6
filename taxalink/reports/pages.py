"""What the HTML pages share. The templates escape whatever comes from a note or a user."""

import jinja2

from taxalink.core import Mention
from taxalink.core.attributes import EMPTY
from taxalink.core.highlight import in_words
from taxalink.formats.record import RecordLayout

CUES = {
    "assertion": "cue",
    "status": "status_cue",
    "resistance": "resistance_cue",
    "enzymes": None,
    "susceptible": None,
    "susceptibilities": None,
    "specimen": "specimen_cue",
    "sampled_on": None,
    "context_confidence": None,
    "impact": None,
}
"""The built-in attributes that are shown, each with the attribute that holds its cue."""

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("taxalink.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def facts_of(mention: Mention, layout: RecordLayout) -> dict[str, str]:
    """Return each shown attribute in words, or as "" if it is unset. All specimens are listed."""
    specimens = tuple(filter(None, (mention.specimen, *mention.other_specimens)))
    values = {**mention.attributes, "specimen": specimens}
    names = (*CUES, *(attribute.name for attribute in layout.own))
    return {name: "" if values.get(name) in EMPTY else in_words(values[name]) for name in names}
