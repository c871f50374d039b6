"""Option groups: NamedTuples that declare once the options that several commands take."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that typer sees each field of its groups as a parameter."""
    own = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if hasattr(p.annotation, "_fields")}

    @wraps(command)
    def run(**given: Any) -> None:
        made = {name: group(*map(given.pop, group._fields)) for name, group in groups.items()}
        command(**given, **made)

    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in own.items()
        for each in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
