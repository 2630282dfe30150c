"""Which frameworks a file imports, and the importing of files."""

import ast
import contextlib
import importlib
import sys
import types
from collections.abc import Iterable
from pathlib import Path

# A process that has imported these can still fork children that use CUDA.
SAFE_TO_FORK = ("numpy", "torch", "triton", "triton.language")


def imported_by(file: Path, seen: set[Path]) -> set[str]:
    """The top-level modules that it imports, also through those beside it. It runs no code."""
    if file in seen or not file.is_file():
        return set()
    seen.add(file)
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return set()  # Importing it will say so.
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module.split(".")[0])
    return names.union(*(imported_by(file.with_name(f"{name}.py"), seen) for name in names))


def frameworks_of(files: Iterable[Path]) -> list[str]:
    names = set().union(*(imported_by(file, set()) for file in files))
    return [module for module in SAFE_TO_FORK if module.split(".")[0] in names]


def preload(modules: Iterable[str]) -> None:
    for module in modules:
        with contextlib.suppress(Exception):  # The user's own import will raise it, at its line.
            importlib.import_module(module)


def load(file: Path, code: types.CodeType | None = None) -> types.ModuleType:
    """Runs the file, or that code in its place, as a new module."""
    module = types.ModuleType(f"culab_file_{file.stem}".replace(".", "_"))
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.insert(0, str(file.parent))
    exec(code or compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module
