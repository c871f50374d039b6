"""The functions of one run: the built-in ones, with a user's own added and any switched off."""

import ast
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from taxalink.corpus import Document
from taxalink.corpus.document import LONGEST_NOTE, TOO_LONG
from taxalink.errors import TaxalinkError
from taxalink.files import read_text
from taxalink.kb.database import fingerprint
from taxalink.labeling import es
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.note import Note
from taxalink.labeling.votes import Vote, collect_votes
from taxalink.names import Resolver
from taxalink.threads import printing_to

Source = Path | str | Iterable[LabelingFunction] | None
"""A Python file of functions, or the functions themselves."""

_MODULE = "taxalink_user_functions"


@dataclass(frozen=True)
class FunctionSet:
    own: tuple[LabelingFunction, ...] = ()
    disabled: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        seen = {function.name: "a built-in function" for function in es.FUNCTIONS}
        for function in self.own:
            if not function.name:
                raise function.error("has no name. Give it name=.")
            if function.name in seen:
                raise function.error(f"is also the name of {seen[function.name]}. Rename it.")
            seen[function.name] = f"the one at line {function.line}"
        if unknown := sorted(self.disabled - set(seen)):
            raise TaxalinkError(
                f"no function is called {', '.join(unknown)}, so it cannot be switched off. "
                "'lf list' names them."
            )

    def __iter__(self) -> Iterator[LabelingFunction]:
        return (f for f in (*es.FUNCTIONS, *self.own) if f.name not in self.disabled)

    def vote(self, document: Document, kb: Resolver) -> tuple[Note, list[Vote]]:
        if len(document.text) > LONGEST_NOTE:
            raise TaxalinkError(f"{document.name or 'the text'}: {TOO_LONG}")
        off = [f.rule for f in (*es.FUNCTIONS, *self.own) if f.name in self.disabled]
        note = Note(document, kb, off)
        return note, collect_votes(note, self)

    @property
    def fingerprint(self) -> str:
        files = {*Path(es.__file__).parent.glob("*.*"), *(Path(f.file) for f in self.own)}
        sources = sorted(path.read_bytes() for path in files if path.is_file())
        return fingerprint(sources, [function.name for function in self])


def load_functions(source: Source = None, disable: Iterable[str] = ()) -> FunctionSet:
    if not isinstance(source, str | Path):
        return FunctionSet(tuple(source or ()), _names(disable))
    path = Path(source)
    tree, module = _run(path)
    found: dict[int, LabelingFunction] = {}
    variables = []
    for variable, value in vars(module).items():
        listed = isinstance(value, list | tuple)
        for number, item in enumerate(value if listed else [value], 1):
            if isinstance(item, LabelingFunction) and not item.built_in and variable[0] != "_":
                name = item.name or (f"{variable}_{number}" if listed else variable)
                found.setdefault(id(item), replace(item, name=name))
                variables.append(variable)
    _refuse_redefinition(path, tree, variables)
    off = _names(getattr(module, "DISABLE", None))
    if not found and not hasattr(module, "DISABLE"):
        raise TaxalinkError(
            f"{path}: this defines no labeling function. Put @labeling_function(...) above each; "
            "'lf new' writes an example."
        )
    try:
        return FunctionSet(tuple(found.values()), off | _names(disable))
    except TaxalinkError as error:
        located = str(error).startswith(str(path))
        raise TaxalinkError(str(error) if located else f"{path}: {error}") from None


def _names(given: object) -> frozenset[str]:
    """Of one function or several, each given by its name or as itself."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return frozenset(str(getattr(item, "name", item)) for item in several if item)


def _run(path: Path) -> tuple[ast.Module, ModuleType]:
    source = read_text(path).removeprefix("\ufeff")
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(path)
    sys.path.insert(0, folder := str(path.resolve().parent))  # for the modules beside it
    try:
        tree = ast.parse(source, str(path))
        with printing_to(sys.stderr):
            exec(compile(tree, str(path), "exec"), vars(module))
    except Exception as error:
        if isinstance(error, TaxalinkError) and str(error).startswith(f"{path}, line"):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise TaxalinkError(f"{path}, line {line}: {type(error).__name__}: {cause}") from None
    finally:
        sys.path.remove(folder)
    return tree, module


def _refuse_redefinition(path: Path, tree: ast.Module, variables: list[str]) -> None:
    """Python would let the second of two functions of one name replace the first in silence."""
    defined: Counter[str] = Counter()
    for node in tree.body:
        names = [node.name] if isinstance(node, ast.FunctionDef) else []
        if isinstance(node, ast.Assign):
            used = {n.id for n in ast.walk(node.value) if isinstance(n, ast.Name)}
            names = [t.id for t in node.targets if isinstance(t, ast.Name) and t.id not in used]
        defined.update(names)
        if twice := [name for name in names if defined[name] > 1 and name in variables]:
            raise TaxalinkError(
                f"{path}, line {node.lineno}: {twice[0]} is defined twice. Rename one."
            )
