"""The command line: it registers the commands, and turns errors into messages."""

import atexit
import gc
import io
import os
import sys
from collections import Counter
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from taxalink.commands.groups import with_groups_expanded
from taxalink.commands.terminal import reporting, say
from taxalink.pipeline.annotating import ALLOCATIONS_A_COLLECTION
from taxalink.support.errors import TaxalinkError
from taxalink.support.stopping import stopping_on_signals

# The commands in the order of the help, each with its module in `taxalink.commands`.
_MODULES = {
    **dict.fromkeys(("annotate", "link", "label"), "notes"),
    **{name: name for name in ("review", "audit")},
    **dict.fromkeys(("impact", "find", "correct"), "clinical"),
    **dict.fromkeys(("train", "tune", "export"), "train"),
    **{name: name for name in ("evaluate", "serve", "fetch", "kb", "lf")},
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a single-valued option that is repeated, since all but the last would be lost."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            single = not (option.multiple or getattr(option, "is_flag", True))
            if count > 1 and single and not ctx.resilient_parsing:  # as when a shell completes
                raise TaxalinkError(f"{option.opts[0]} is given more than once. Give one value.")
        return super().parse_args(ctx, args)


def create_app(asked: str = "") -> typer.Typer:
    """Return the program. If `asked` is a command, import only that one, to start sooner."""
    app = typer.Typer(
        help="Find organisms and people in clinical text, and link them to NCBI Taxonomy.",
        callback=_options,
        no_args_is_help=True,
        pretty_exceptions_enable=False,  # they can print local variables, and so patient text
        rich_markup_mode=None,
    )
    for name in [asked] if asked in _MODULES else _MODULES:
        module = import_module(f"taxalink.commands.{_MODULES[name]}")
        if group := getattr(module, "app", None):
            app.add_typer(group, name=name)
            for registered in group.registered_commands:
                registered.cls = _Command
        else:
            app.command(cls=_Command)(with_groups_expanded(getattr(module, name)))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"taxalink {version('taxalink')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


atexit.register(gc.freeze)  # to skip a slow garbage collection at exit


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    try:
        with stopping_on_signals():
            try:
                with reporting():
                    create_app(*sys.argv[1:2])(prog_name="taxalink")
            finally:
                sys.stdout.flush()  # here, so that a closed pipe or a full disk is caught below
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more
        sys.exit(1)
    except TaxalinkError as error:
        say(f"taxalink: {error}")
        sys.exit(1)
    except OSError as error:
        sys.unraisablehook = lambda _: None  # a writer that was cut short fails again as it closes
        say(f"taxalink: {error.filename or 'output'}: {error.strerror or error}.")
        sys.exit(1)
