"""The kinds of resistance that an isolate's results by drug amount to, by `resistance.toml`."""

import tomllib
from collections.abc import Container, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from taxalink.clinical.context.reader import is_among
from taxalink.clinical.lab.drugs import Drug, drug_called
from taxalink.core import Code, Resistance, Susceptibility
from taxalink.kb import Store

WORST_FIRST = (Susceptibility.RESISTANT, Susceptibility.INTERMEDIATE, Susceptibility.SUSCEPTIBLE)


def by_drugs(
    kb: Store, code: Code, results: Mapping[str, Susceptibility]
) -> tuple[set[Resistance], set[Resistance]]:
    """Return the kinds of resistance that the results show, and those that they rule out."""
    resistant, susceptible, classes = set[Resistance](), set[Resistance](), set[str]()
    for name, result in results.items():
        if not (drug := drug_called(name)) or _is_expected(kb, code, drug):
            continue
        kind = marked_by(kb, code, drug)
        if result == Susceptibility.RESISTANT:
            resistant.update(filter(None, [kind]))
            classes.update(_class(drug))
        elif result == Susceptibility.SUSCEPTIBLE and kind:
            susceptible.add(kind)
    if len(classes) >= _data()["mdr"]["classes"]:
        resistant.add(Resistance.MDR)
    return resistant, susceptible - resistant


def marked_by(kb: Store, code: Code, drug: Drug) -> Resistance | None:
    """Return the kind of resistance for which a drug's result stands in this organism."""
    entries = (
        e
        for e in _entries("marker", kb, code)
        if drug.name in e["drugs"] or _has(e.get("classes", ()), drug)
    )
    kind = next((Resistance(entry["kind"]) for entry in entries), None)
    return kind and (None if _is_expected(kb, code, drug) else kind)


def is_intrinsic(kb: Store, code: Code, kind: str | None) -> bool:
    return any(kind in entry.get("kinds", ()) for entry in _entries("intrinsic", kb, code))


def in_order(kinds: Container[str]) -> tuple[Resistance, ...]:
    return tuple(kind for kind in Resistance if kind in kinds)


def _is_expected(kb: Store, code: Code, drug: Drug) -> bool:
    return any(_has(entry["drugs"], drug) for entry in _entries("intrinsic", kb, code))


def _has(names: Iterable[str], drug: Drug) -> bool:
    return not {drug.name, *drug.classes}.isdisjoint(names)


def _class(drug: Drug) -> list[str]:
    """Return the one class in which a drug counts towards multidrug resistance, if it has one."""
    return [name for name in drug.classes if name not in _data()["mdr"]["too_broad"]][-1:]


def _entries(table: str, kb: Store, code: Code) -> Iterable[dict[str, Any]]:
    plain = Code(code.taxids)
    return (entry for entry in _data()[table] if is_among(kb, Code.of(*entry["under"]), plain))


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("resistance.toml").read_text("utf-8"))
