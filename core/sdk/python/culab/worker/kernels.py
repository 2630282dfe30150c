"""A kernel from a .cu file, as a function."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from ..declarations import Formula, Kernel
from . import native
from .buffers import Buffer
from .errors import Fault
from .subject import evaluate


def _shape_of(given: Formula | Sequence[Formula], names: dict[str, Any]) -> Any:
    formulas = given if isinstance(given, tuple | list) else [given]
    extents = [int(evaluate(formula, names)) for formula in formulas]  # type: ignore[arg-type]
    if len(extents) > 3 or not all(0 <= extent < 2**32 for extent in extents):
        raise Fault("launch_refused", f"{extents} is not a valid grid or block size.")
    return (ctypes.c_uint32 * 3)(*extents, *[1] * (3 - len(extents)))


def _argument(value: Any, size: int) -> Any:
    """A number takes the width of the kernel's parameter."""
    if isinstance(value, Buffer):
        return ctypes.c_void_p(value.device)
    if isinstance(value, float):
        return ctypes.c_double(value) if size == 8 else ctypes.c_float(value)
    if not isinstance(value, int) or not -(2 ** (8 * size - 1)) <= value < 2 ** (8 * size):
        raise Fault("gave_up", f"{value!r} does not fit a kernel's parameter of {size} bytes.")
    return (ctypes.c_char * size).from_buffer_copy(
        (value % 2 ** (8 * size)).to_bytes(size, "little")
    )


def bind(kernel: Kernel, index: int, names: dict[str, Any], usual: list[Any]) -> Callable[[], None]:
    """`names` has the parameters, inputs and outputs. `usual` are the default arguments."""
    arguments = []
    given = usual if kernel.args is None else [evaluate(formula, names) for formula in kernel.args]
    for position, value in enumerate(given):
        size = ctypes.c_uint64(4)
        native.argument_size(index, position, size)
        arguments.append(_argument(value, size.value))
    count = len(arguments)
    launch = native.Launch(
        kernel=index,
        grid=_shape_of(kernel.grid, names),
        block=_shape_of(kernel.block, names),
        argument_count=count,
        shared_bytes=int(evaluate(kernel.shared_bytes, names)),
        arguments=(ctypes.c_void_p * count)(*map(ctypes.addressof, arguments)),
        argument_sizes=(ctypes.c_uint64 * count)(*map(ctypes.sizeof, arguments)),
    )

    def call(_kept_alive: list[Any] = arguments) -> None:
        native.launch_kernel(launch)

    return call
