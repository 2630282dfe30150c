"""A file that imports culab, as a subject."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..declarations import Function, Kernel, declared
from ..values import InPlace, Weight
from . import frameworks, imports
from .subject import Input, Parameter, Params, Subject, Variant


def _parameter_names(function: Any) -> list[str]:
    try:
        parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
    except ValueError:  # A function of an extension has no signature.
        return []
    return [one.name for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]


def _first_line(text: str | None) -> str:
    return (text or "").strip().split("\n")[0]


def _variant_of(declaration: Function, usual_framework: str) -> Variant:
    function = declaration.function
    if isinstance(function, Kernel):
        return Variant(declaration.name, f"The kernel in {function.file}", None, kernel=function)

    def make(params: Params, _inputs: list[Any]) -> Callable[..., Any]:
        return functools.partial(function, **{name: params[name] for name in declaration.params})

    framework = frameworks.named(declaration.takes or usual_framework)
    takes_out = "out" in _parameter_names(function)
    return Variant(declaration.name, _first_line(function.__doc__), framework, make, takes_out)


def _gather_parameters(functions: list[Function]) -> list[Parameter]:
    defaults = dict(declared.params)
    for function in functions:
        for name, default in function.params.items():
            if defaults.setdefault(name, default) != default:
                raise ValueError(f"the parameter '{name}' has two defaults; rename one of them")
    if "label" in defaults:
        raise ValueError("'label' names a case in a config; give the parameter another name")
    return [Parameter(name, default) for name, default in defaults.items()]


def load(file: Path) -> Subject:
    module = imports.load(file)
    make_inputs, reference = declared.inputs, declared.reference
    if make_inputs is None or reference is None:
        missing = "@culab.inputs" if make_inputs is None else "@culab.reference"
        raise ValueError(f"a plugin needs a function with {missing}, and this file has none")
    # JAX and CuPy may be imported for one variant alone, and they import NumPy themselves.
    usual_framework = next(iter(frameworks.in_use()), "numpy")
    names = _parameter_names(reference.function)

    def make_arguments(params: Params, _seed: int, _on_device: bool) -> list[Input]:
        made = make_inputs(**{name: params[name] for name in declared.params})
        arguments = []
        for index, value in enumerate(made if isinstance(made, tuple | list) else [made]):
            name = names[index] if index < len(names) else f"argument{index}"
            in_place, weight = isinstance(value, InPlace), isinstance(value, Weight)
            arguments.append(
                Input(
                    name, value.value if in_place or weight else value, in_place, weight, drawn=True
                )
            )
        return arguments

    functions = [reference, *declared.variants]
    return Subject(
        name=file.stem,
        summary=_first_line(module.__doc__),
        parameters=_gather_parameters(functions),
        variants=[_variant_of(function, usual_framework) for function in functions],
        make_arguments=make_arguments,
        wide=declared.wide,
        work=declared.work,
    )
