"""The sizes of a KernelBench problem: the numbers in its file that give its tensors' shapes."""

import ast
import copy
import types
from collections.abc import Iterator
from pathlib import Path

# A smaller argument of the model is more often an axis, a stride or a padding.
LEAST_SIZE_OF_MODEL = 16


def _names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _assignments(tree: ast.Module) -> Iterator[tuple[ast.expr, ast.Assign]]:
    return ((node.targets[0], node) for node in tree.body if isinstance(node, ast.Assign))


def _used_by(function: str, tree: ast.Module) -> set[str]:
    used = {function}
    for _ in tree.body:
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name in used:
                used |= _names_in(node)
        for target, node in _assignments(tree):
            if _names_in(target) & used:
                used |= _names_in(node.value)
    return used


def _value_of(node: ast.expr) -> int | None:
    """If it is arithmetic on literals, such as 1024 * 2, and could be a size."""
    plain = ast.Constant | ast.BinOp | ast.operator
    if not all(isinstance(child, plain) for child in ast.walk(node)):
        return None
    value = eval(compile(ast.Expression(node), "size", "eval"))
    return value if type(value) is int and value > 0 else None


def _sizes_in(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """`shape = (8, 16)` gives shape_0 and shape_1. A name that is assigned twice is no size."""
    of_inputs, of_model = _used_by("get_inputs", tree), _used_by("get_init_inputs", tree)
    assigned = [name for target, _ in _assignments(tree) for name in _names_in(target)]
    for target, node in _assignments(tree):
        items = node.value.elts if isinstance(node.value, ast.Tuple | ast.List) else None
        if isinstance(target, ast.Tuple) and items and len(items) == len(target.elts):
            found = [
                (ast.unparse(one), ast.unparse(one), item)
                for one, item in zip(target.elts, items, strict=True)
            ]
        elif isinstance(target, ast.Name) and items:
            found = [(target.id, f"{target.id}_{index}", item) for index, item in enumerate(items)]
        else:
            found = [(ast.unparse(target), ast.unparse(target), node.value)]
        for variable, name, value in found:
            least = 1 if variable in of_inputs else LEAST_SIZE_OF_MODEL
            is_used = variable in of_inputs | of_model and assigned.count(variable) == 1
            if is_used and (_value_of(value) or 0) >= least:
                yield name, value


class SizedSource:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.tree = ast.parse(file.read_bytes(), str(file))
        self.sizes = {name: _value_of(node) for name, node in _sizes_in(self.tree)}

    def compiled_with(self, sizes: dict[str, int]) -> types.CodeType:
        tree = copy.deepcopy(self.tree)
        values = {node: sizes[name] for name, node in _sizes_in(tree) if name in sizes}

        class Resizer(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                if isinstance(node, ast.expr) and node in values:
                    return ast.copy_location(ast.Constant(values[node]), node)
                return self.generic_visit(node)

        Resizer().visit(tree)
        return compile(tree, self.file, "exec", dont_inherit=True)
