"""What a plugin's file declares as it is imported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn, TypeVar, get_args

Takes = Literal["torch", "torch.cpu", "cupy", "jax", "numpy"]

# A number, Python code over the parameters such as "cdiv(n, 256)", or a function of some of them.
Formula = float | str | Callable[..., float]

Declarable = TypeVar("Declarable")


@dataclass(frozen=True)
class Size:
    """A whole-number parameter, with the values that the kernels are meant for."""

    value: int | Sequence[int]
    min: int = 1
    max: int = 2**63 - 1
    multiple_of: int = 1


@dataclass(frozen=True)
class Kernel:
    file: str
    name: str
    grid: Formula | Sequence[Formula]
    block: Formula | Sequence[Formula]
    shared_bytes: Formula
    args: Sequence[Formula] | None
    macros: Sequence[str]


@dataclass(frozen=True)
class Function:
    name: str
    function: Callable[..., Any] | Kernel
    takes: Takes | None
    params: dict[str, Any]


@dataclass
class Declared:
    inputs: Callable[..., Any] | None = None
    params: dict[str, Any] = field(default_factory=dict)
    reference: Function | None = None
    wide: bool = True
    variants: list[Function] = field(default_factory=list)
    work: tuple[Formula, Formula] = (0, 0)


class Skipped(Exception):
    """Raised by `skip`."""


declared = Declared()


def _function(function: Any, name: str | None, takes: Takes | None, params: Any) -> Function:
    if not callable(function) and not isinstance(function, Kernel):
        raise TypeError(f"a variant is a function or a culab.kernel, not {type(function).__name__}")
    if takes not in (None, *get_args(Takes)):
        raise ValueError(f"'takes' is one of {', '.join(get_args(Takes))}, not {takes!r}")
    if isinstance(function, Kernel):
        name = name or function.name.split("<")[0]
    name = name or str(getattr(function, "__name__", type(function).__name__))
    if name == "<lambda>":
        raise ValueError('a lambda needs a name, as in name="mine"')
    others = [declared.reference, *declared.variants]
    if any(other is not None and other.name == name for other in others):
        raise ValueError(f"there is a variant '{name}' already; give this one a name=")
    return Function(name, function, takes, params)


def inputs(function: Any = None, /, **params: Any) -> Any:
    """Marks the function that makes the inputs, and gives the defaults of its parameters.

    A list gives a case for each value. The function returns what the variants are called with.
    """

    def declare(marked: Callable[..., Any]) -> Callable[..., Any]:
        if declared.inputs is not None:
            raise ValueError("a file can have only one @culab.inputs; put another in its own file")
        declared.inputs, declared.params = marked, params
        return marked

    return declare if function is None else declare(function)


def reference(
    function: Any = None,
    /,
    *,
    name: str | None = None,
    takes: Takes | None = None,
    wide: bool = True,
) -> Any:
    """Marks the function that says what is right. It is timed too, as the baseline.

    Unless `wide` is False, it is also called with its floats in a wider type.
    """

    def declare(marked: Declarable) -> Declarable:
        if declared.reference is not None or isinstance(marked, Kernel):
            raise ValueError("a file can have only one reference, which must be a Python function")
        declared.reference, declared.wide = _function(marked, name, takes, {}), wide
        return marked

    return declare if function is None else declare(function)


def variant(
    function: Any = None, /, *, name: str | None = None, takes: Takes | None = None, **params: Any
) -> Any:
    """Adds a function, or a `kernel`, to verify and time.

    `takes` is the framework of its arguments. Further keywords are parameters with their defaults,
    which a config can set or tune, and which the function gets as keywords.
    """

    def declare(marked: Declarable) -> Declarable:
        declared.variants.append(_function(marked, name, takes, params))
        return marked

    return declare if function is None else declare(function)


def kernel(
    file: str,
    name: str,
    *,
    grid: Formula | Sequence[Formula],
    block: Formula | Sequence[Formula],
    shared_bytes: Formula = 0,
    args: Sequence[Formula] | None = None,
    macros: Sequence[str] = (),
) -> Kernel:
    """A __global__ function in a .cu file, to pass to `variant`.

    `args` may name inputs, outputs ("out", or "out0", "out1"...) and parameters. By default the
    kernel gets the inputs and then the outputs. `macros` are the parameters to compile it with.
    """
    return Kernel(file, name, grid, block, shared_bytes, args, macros)


def work(*, bytes: Formula = 0, flops: Formula = 0) -> None:
    """The bytes that one call moves and the operations that it does, which give the rates."""
    declared.work = (bytes, flops)


def skip(reason: str) -> NoReturn:
    """Says that the variant, or the inputs function, is not meant for this case."""
    raise Skipped(reason)
