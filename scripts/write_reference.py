"""Write docs/commands.md from the commands' own help."""

import inspect
from collections import Counter
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from typing import get_args

from typer import Typer
from typer.models import OptionInfo

from taxalink.cli import create_app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
_SHARED_BY = 3  # commands; an option that so many have is explained once
_OPENING = """# Commands

Written by `make reference` from the commands' help.

Results go to stdout, progress and messages to stderr. No message quotes a note. A file or folder
appears only when it is complete, and a failure leaves the earlier one as it was.

| exit status | meaning |
|---|---|
| 0 | done |
| 1 | bad input, with one message that names the cause; or a closed pipe, with none |
| 2 | an unknown or missing option |
| 3 | done, but for [notes that could not be read](scale.md#unreadable-notes) |
| 130 | Ctrl-C |

`taxalink --version` prints the version. `taxalink --install-completion` sets up completion for
bash, zsh, fish or PowerShell, and `--show-completion` prints the script instead.
"""


def reference() -> str:
    commands = list(_commands("", create_app()))
    uses = Counter(row for *_, rows in commands for row in rows.items() if row[0].startswith("-"))
    shared: dict[str, str] = {}
    for (names, meaning), count in uses.most_common():
        if count >= _SHARED_BY:
            shared.setdefault(names, meaning)
    sections = [_OPENING, "## Shared options\n", _table(shared)]
    for opening, rows in commands:
        common = [names for names, meaning in rows.items() if shared.get(names) == meaning]
        own = {names: meaning for names, meaning in rows.items() if names not in common}
        listed = " ".join(names.partition(",")[0] for names in common)
        sections += [opening, *[_table(own)] * bool(own), *[f"Shared: `{listed}`\n"] * bool(common)]
    return "\n".join(sections)


def _table(rows: dict[str, str]) -> str:
    lines = (f"| `{names}` | {meaning} |\n" for names, meaning in rows.items())
    return "| parameter | meaning |\n|---|---|\n" + "".join(lines)


def _commands(prefix: str, group: Typer) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each command's opening, with the meaning of each of its parameters."""
    for command in group.registered_commands:
        assert command.callback
        name = command.name or command.callback.__name__.replace("_", "-")
        summary, example = str(inspect.getdoc(command.callback)).split("\n\nExample: ")
        rows = map(_row, inspect.signature(command.callback).parameters.values())
        yield f"## {prefix}{name}\n\n{summary}\n\n```sh\n{example}\n```\n", dict(filter(None, rows))
    for inner in group.registered_groups:
        assert inner.typer_instance
        yield from _commands(f"{inner.name} ", inner.typer_instance)


def _row(parameter: inspect.Parameter) -> tuple[str, str] | None:
    kind, info = get_args(parameter.annotation)
    notes, names = [info.help], info.metavar or parameter.name.upper()
    if isinstance(info, OptionInfo):
        # Inside Annotated, typer keeps an option's first name as its default.
        given = [info.default, *(info.param_decls or ())] if isinstance(info.default, str) else []
        names = ", ".join(given) or f"--{parameter.name.replace('_', '-')}"
        notes += ["Required."] * (parameter.default is parameter.empty)
    if choices := _choices(kind):
        notes.append(f"One of: {', '.join(choices)}.")
    if parameter.default and parameter.default is not parameter.empty:
        notes.append(f"Default: `{parameter.default}`.")
    if info.envvar:
        notes.append(f"Or set `{info.envvar}`.")
    return None if info.hidden else (names, " ".join(notes).replace("|", "\\|"))


def _choices(kind: object) -> list[str]:
    if isinstance(kind, EnumType):
        return list(kind)
    return [choice for inner in get_args(kind) for choice in _choices(inner)]


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
