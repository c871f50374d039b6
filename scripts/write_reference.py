"""Write docs/commands.md from the commands' own help."""

import inspect
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from typing import get_args

from typer import Typer
from typer.models import OptionInfo

from taxalink.cli import create_app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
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
    return "\n".join([_OPENING, *_sections("", create_app())])


def _sections(prefix: str, group: Typer) -> Iterator[str]:
    for command in group.registered_commands:
        assert command.callback
        name = command.name or command.callback.__name__.replace("_", "-")
        summary, example = str(inspect.getdoc(command.callback)).split("\n\nExample: ")
        rows = map(_row, inspect.signature(command.callback).parameters.values())
        yield f"## {prefix}{name}\n\n{summary}\n\n```sh\n{example}\n```\n"
        yield "| parameter | meaning |\n|---|---|\n" + "".join(rows)
    for inner in group.registered_groups:
        assert inner.typer_instance
        yield from _sections(f"{inner.name} ", inner.typer_instance)


def _row(parameter: inspect.Parameter) -> str:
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
    return "" if info.hidden else f"| `{names}` | " + " ".join(notes).replace("|", "\\|") + " |\n"


def _choices(kind: object) -> list[str]:
    if isinstance(kind, EnumType):
        return list(kind)
    return [choice for inner in get_args(kind) for choice in _choices(inner)]


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
