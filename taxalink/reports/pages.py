"""Filling the templates. Whatever comes from a note or a user is escaped, and stays text."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("taxalink.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
