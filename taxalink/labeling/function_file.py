"""Running a user's Python file, for the functions and attributes that it declares."""

import ast
import sys
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from taxalink.core import Language
from taxalink.labeling.declaration import Declaration
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import read_text
from taxalink.support.threads import printing_to

_MODULE = "taxalink_user_functions"


def read_file(path: Path, language: Language) -> tuple[list[Declaration], object]:
    """Run a file, and return its declarations, without imported built-in ones, and its DISABLE."""
    tree, module = _run(path)
    found: dict[int, Declaration] = {}
    variables = []
    for variable, value in vars(module).items():
        listed = isinstance(value, list | tuple)
        for number, item in enumerate(value if listed else [value], 1):
            if (
                isinstance(item, Declaration)
                and item not in language.functions
                and variable[0] != "_"
            ):
                name = item.name or (f"{variable}_{number}" if listed else variable)
                found.setdefault(id(item), replace(item, name=name))
                variables.append(variable)
    _refuse_redefinition(path, tree, variables)
    if not found and not hasattr(module, "DISABLE"):
        raise TaxalinkError(
            f"{path}: this defines no labeling function. Put @labeling_function(...) above each; "
            "'lf new' writes an example."
        )
    return list(found.values()), getattr(module, "DISABLE", None)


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
    """Refuse two functions with one name, since Python would silently keep only the second."""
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
