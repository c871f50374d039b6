"""Reading a terminology from OBO or from a table, and checking its hierarchy."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import networkx as nx
from obonet.read import parse_tag_line

from taxalink.formats.table import Row, heading_key, open_table
from taxalink.kb.terms import Concept, Scope, Synonym
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import read_lines, require

log = logging.getLogger(__name__)

_COLUMNS = {
    "code": ("code", "codigo", "codi", "id", "concept id", "concept code"),
    "name": (
        *("name", "nombre", "nom", "term", "termino", "label", "concept name"),
        *("description", "descripcion", "descripcio"),
    ),
}
_PARENTS = ("parent", "parents", "padre", "padres", "parent code", "parent id", "is a")
_SYNONYMS = re.compile(r"(?:synonyms?|sinonimos?|sinonims?)(?P<language>[a-z]{2})?\d*")
_BETWEEN = re.compile(r"\s*[|;\n]\s*")
_LANGUAGE = re.compile(r'(?:language|lang)\s*=\s*"?([a-z]{2})\b')
_SYNONYM = re.compile(r'"(?P<text>(?:[^"\\]|\\.)*)"\s*(?P<scope>EXACT|NARROW|RELATED|BROAD)?')
_ESCAPE = re.compile(r"\\(.)")
_USED_TAGS = re.compile(r"\s*(?:id|name|is_a|alt_id|is_obsolete|replaced_by|\w*synonym)\s*:")


def read_concepts(path: Path) -> Iterator[Concept]:
    if require(path).suffix.lower() == ".obo":
        return _of_obo(path)
    table, rows = open_table(path, _COLUMNS)
    known = {*_COLUMNS, *map(heading_key, _PARENTS), ""}
    keys = {heading: heading_key(heading) for heading in table.headings}
    unread = [h for h, key in keys.items() if not (key in known or _SYNONYMS.fullmatch(key))]
    if unread and not path.is_relative_to(Path(__file__).parents[1]):  # a bundled table has more
        log.info("%s: these columns are not read: %s.", path.name, ", ".join(unread))
    return map(_of_row, rows)


def checked(concepts: Iterable[Concept], source: Path | str) -> dict[str, Concept]:
    """Return the concepts by code, each with parents that are current concepts.

    A repeated code, an unknown parent and a cycle are errors.
    """
    by_code: dict[str, Concept] = {}
    for concept in concepts:
        if (first := by_code.setdefault(concept.code, concept)) is not concept:
            raise TaxalinkError(
                f"{concept.place}: the code {concept.code} is also at {first.place}. Give each "
                "concept once, with | between its parents and between its synonyms."
            )
    if not by_code:
        raise TaxalinkError(f"{source}: this has no concept.")
    former = {old: each.code for each in by_code.values() for old in each.former_codes}
    edges = []
    for code, concept in by_code.items():
        parents = [each if each in by_code else former.get(each, each) for each in concept.parents]
        if unknown := [parent for parent in parents if parent not in by_code]:
            raise TaxalinkError(
                f"{concept.place}: the parent {unknown[0]} is no concept's code. Add or correct it."
            )
        if tuple(parents) != concept.parents:
            by_code[code] = concept._replace(parents=tuple(dict.fromkeys(parents)))
        edges += [(code, parent) for parent in parents]
    inner = {parent for _, parent in edges}  # a leaf is in no cycle
    graph = nx.DiGraph((code, parent) for code, parent in edges if code in inner)
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [edge[0] for edge in nx.find_cycle(graph)]
        raise TaxalinkError(
            f"{by_code[cycle[0]].place}: the parents form a cycle: "
            f"{' > '.join([*cycle, cycle[0]])}. Take one of these links out."
        )
    return by_code


def _of_row(row: Row) -> Concept:
    if not row["name"]:
        raise row.error("the name is empty. Fill it in.")
    synonyms = [
        Synonym(text, Scope.EXACT, column["language"])
        for heading, cell in row.cells.items()
        if (column := _SYNONYMS.fullmatch(heading))
        for text in _listed(cell)
    ]
    parents = [code for key in map(heading_key, _PARENTS) for code in _listed(row[key])]
    return Concept(row["code"], row["name"], row.place, (*dict.fromkeys(parents),), (*synonyms,))


def _listed(cell: str) -> list[str]:
    return list(filter(None, _BETWEEN.split(cell))) if cell else []


def _of_obo(path: Path) -> Iterator[Concept]:
    place, lines = None, list[str]()
    for number, line in enumerate([*read_lines(path), "[End]"], 1):
        if (stripped := line.strip().removeprefix("\ufeff")).startswith("["):
            if place:
                yield _of_stanza(lines, place)
            place, lines = f"{path}, line {number}" if stripped.startswith("[Term]") else None, []
        elif place and _USED_TAGS.match(line):
            lines.append(stripped)


def _of_stanza(lines: list[str], place: str) -> Concept:
    values, synonyms = dict[str, list[str]](), []
    for line in lines:
        tag, _, rest = map(str.strip, line.partition(":"))
        if not tag.endswith("synonym"):
            values.setdefault(tag, []).append(_unescaped(parse_tag_line(line).value or ""))
        elif quoted := _SYNONYM.match(rest):  # in quotes, "!" does not begin a comment
            scope = (quoted["scope"] or tag.removesuffix("synonym").strip("_")).lower()
            language = _LANGUAGE.search(rest, quoted.end())
            known = Scope(scope) if scope in list(Scope) else Scope.RELATED
            synonyms.append(Synonym(_unescaped(quoted["text"]), known, language and language[1]))
        else:
            raise TaxalinkError(f"{place}: this term has a synonym with no quotation marks.")
    if len(codes := values.get("id", [])) != 1 or not codes[0]:
        raise TaxalinkError(f"{place}: a term needs one id.")
    return Concept(
        codes[0],
        values.get("name", codes)[0],
        place,
        tuple(dict.fromkeys(values.get("is_a", ()))),
        tuple(synonyms),
        tuple(values.get("alt_id", ())),
        values.get("is_obsolete") == ["true"],
        next(iter(values.get("replaced_by", ())), None),
    )


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: " " if found[1] in "nWt" else found[1], text)
