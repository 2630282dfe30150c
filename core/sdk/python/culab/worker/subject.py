"""What a worker runs, whether it is a plugin's file or a KernelBench problem."""

import inspect
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..declarations import Formula, Kernel, Size
from .frameworks import Framework
from .layouts import ELEMENTS, spelling_of

Params = dict[str, Any]


def _label(value: Any) -> str:
    """How a config names a value that is no number."""
    return value if isinstance(value, str) else spelling_of(value)


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any  # As it was declared: a value, a list of them, or a Size.

    @property
    def values(self) -> list[Any]:
        given = self.default.value if isinstance(self.default, Size) else self.default
        values = list(given) if isinstance(given, list | range) else [given]
        if not values:
            raise ValueError(f"the parameter '{self.name}' has no value")
        return values

    @property
    def is_dtype(self) -> bool:
        return all(_label(value) in ELEMENTS for value in self.values)

    def describe(self) -> dict[str, Any]:
        """As a ParamInfo."""
        values = self.values
        info: dict[str, Any] = {"name": self.name, "min": False, "max": False}
        if all(isinstance(value, bool) for value in values):
            pass
        elif all(isinstance(value, int) for value in values):
            limits = self.default
            if not isinstance(limits, Size):
                limits = Size(values, min=1 if min(values) > 0 else -(2**63))
            if any(not limits.min <= v <= limits.max or v % limits.multiple_of for v in values):
                raise ValueError(f"a default of '{self.name}' is outside its own limits")
            info |= {"min": limits.min, "max": limits.max}
            info["multiple_of"] = limits.multiple_of if limits.multiple_of > 1 else 0
        elif all(isinstance(value, int | float) and math.isfinite(value) for value in values):
            values = [float(value) for value in values]
            info |= {"min": -sys.float_info.max, "max": sys.float_info.max}
        else:
            is_text = all(isinstance(value, str) for value in values) and not self.is_dtype
            values = [_label(value) for value in values]
            choices = list(ELEMENTS) if self.is_dtype else values
            info |= {"text": "text"} if is_text else {"choices": choices}
        return info | {"value": values[0], "sweep": values if len(values) > 1 else []}

    def from_config(self, given: Any) -> Any:
        """A type or another object, for its name."""
        if not isinstance(given, str):
            return given
        is_torchs = self.is_dtype and str(self.values[0]).startswith("torch.")
        unlisted = getattr(sys.modules["torch"], given) if is_torchs else given
        return next((value for value in self.values if _label(value) == given), unlisted)


@dataclass(frozen=True)
class Input:
    name: str
    value: Any  # A Random, a tensor, or anything else, which is passed on as it is.
    in_place: bool = False
    weight: bool = False
    drawn: bool = False  # Probes may replace the values of this tensor.
    contiguous: bool = False


@dataclass(frozen=True)
class Variant:
    name: str
    help: str
    framework: Framework | None  # None for a kernel.

    # From the parameters and all inputs, a function of the inputs that are arguments.
    make: Callable[[Params, list[Any]], Callable[..., Any]] | None = None
    takes_out: bool = False
    kernel: Kernel | None = None

    @property
    def on_device(self) -> bool:
        return self.framework is None or self.framework.on_device


@dataclass
class Subject:
    name: str
    summary: str
    parameters: list[Parameter]
    variants: list[Variant]  # The reference is first.

    # From the parameters, a seed, and whether there is a GPU.
    make_arguments: Callable[[Params, int, bool], list[Input]]

    # The inputs that follow the arguments, and that no function is called with.
    make_weights: Callable[[Params, int], list[Input]] = lambda params, seed: []
    wide: bool = True
    work: tuple[Formula, Formula] = (0, 0)
    sources: Sequence[str] = field(default_factory=list)  # Those that it does not import at once.

    @property
    def kernels(self) -> list[Kernel]:
        return [variant.kernel for variant in self.variants if variant.kernel is not None]


def evaluate(formula: Formula, names: dict[str, Any]) -> Any:
    if isinstance(formula, str):
        return eval(formula, {"cdiv": lambda whole, part: -(-whole // part), **names})
    if callable(formula):
        return formula(**{name: names[name] for name in inspect.signature(formula).parameters})
    return formula
