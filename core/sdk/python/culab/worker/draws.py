"""Tells which of the tensors that the user's code makes are plain random numbers."""

import contextlib
import math
import sys
from collections.abc import Iterator
from typing import Any

from . import native

# With scalars alone as their other arguments, these leave each element as independent as it was.
_KEEP_PLAIN = {
    *("add", "sub", "mul", "div", "__rsub__", "__truediv__"),
    *("to", "cuda", "float", "half", "bfloat16", "double", "contiguous", "requires_grad_"),
}


class Draws:
    """Only their values may be probed: a triangular matrix, say, must stay as it is."""

    def __init__(self, most_elements: float) -> None:
        self.most_elements = most_elements or math.inf
        self.plain: list[tuple[Any, int]] = []  # Each with its version, which a write raises.
        self.counts: list[int] = []

    def is_plain(self, value: Any) -> bool:
        return any(value is tensor and value._version == version for tensor, version in self.plain)

    def _foresee(self, shape: tuple[Any, ...]) -> None:
        """A probe that is too large should end before gigabytes are made for it."""
        self.counts.append(
            math.prod(shape[0] if shape and isinstance(shape[0], tuple | list) else shape)
        )
        if sum(self.counts) > self.most_elements:
            for count in self.counts:
                native.foresee(count)

    def _call(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        torch = sys.modules["torch"]
        is_draw = function in (torch.rand, torch.randn)
        if is_draw:
            self._foresee(arguments or (keywords["size"],))
        tensors = [value for value in arguments if isinstance(value, torch.Tensor)]
        stays_plain = (
            getattr(function, "__name__", "") in _KEEP_PLAIN
            and len([tensor for tensor in tensors if tensor.ndim > 0]) == 1
            and all(tensor.ndim == 0 or self.is_plain(tensor) for tensor in tensors)
        )
        result = function(*arguments, **keywords)
        if (is_draw or stays_plain) and result.is_floating_point():
            self.plain.append((result, result._version))
        return result

    @contextlib.contextmanager
    def watch(self) -> Iterator[None]:
        if "torch" not in sys.modules:
            yield
            return

        def intercept(
            _mode: Any, function: Any, _types: Any, arguments: Any = (), keywords: Any = None
        ) -> Any:
            return self._call(function, arguments, keywords or {})

        base = sys.modules["torch"].overrides.TorchFunctionMode
        with type("Watcher", (base,), {"__torch_function__": intercept})():
            yield
