"""The worker's buffers, and their views as tensors."""

import ctypes
from dataclasses import dataclass
from typing import Any

from ..values import ANY_VALUE, Random
from . import native
from .errors import Fault
from .frameworks import Framework, Located, framework_of
from .layouts import ELEMENTS, Layout, name_of, row_major
from .subject import Input


@dataclass(frozen=True)
class Buffer:
    name: str
    layout: Layout
    id: int
    host: int
    device: int

    def view(self, framework: Framework) -> Any:
        return framework.wrap(self.device if framework.on_device else self.host, self.layout)

    @property
    def size(self) -> int:
        return self.layout.span * ELEMENTS[self.layout.dtype].size


def add_buffer(name: str, layout: Layout, role: int, **traits: Any) -> Buffer:
    element, shape = ELEMENTS[layout.dtype], layout.shape
    request = native.Buffer(
        name=native.text(name),
        role=role,
        type=native.Type(element.kind, element.size, element.lanes),
        count=layout.span,
        dimensions=len(shape),
        shape=(ctypes.c_uint64 * len(shape))(*shape),
        **traits,
    )
    native.add_buffer(request)
    return Buffer(name, layout, request.id, request.host, request.device)


def add_input(given: Input, is_plain: bool, strided: bool) -> Buffer | None:
    """None if it is no tensor. `is_plain` tells whether a tensor is plain random numbers."""
    value, within = given.value, ANY_VALUE
    contiguous = given.contiguous or given.in_place
    if isinstance(value, Random):
        layout = Layout(name_of(value.dtype), value.shape, value.strides or row_major(value.shape))
        within, contiguous = value.within, contiguous or value.contiguous
    elif (framework := framework_of(value)) and (value.ndim > 0 or hasattr(value, "data_ptr")):
        layout = framework.locate(value, dense=False).layout
    else:
        return None
    drawn = given.drawn and (isinstance(value, Random) or is_plain or given.weight)
    may_be_strided = drawn and layout.can_be_transposed and not contiguous
    return add_buffer(
        given.name,
        layout.transposed() if strided and may_be_strided else layout,
        native.IN_PLACE if given.in_place else native.INPUT,
        drawn=drawn,
        weight=given.weight,
        may_be_strided=may_be_strided,
        least=within[0],
        most=within[1],
    )


def fill(buffer: Buffer, value: Any, seed: int) -> None:
    if isinstance(value, Random):
        native.draw(buffer.id, value.is_normal, *value.spread, seed)
        return
    framework = framework_of(value)
    located = framework.locate(value, dense=False) if framework else None
    like = buffer.layout
    if not located or (located.layout.dtype, located.layout.span) != (like.dtype, like.span):
        raise Fault(
            "gave_up",
            f"The shape or type of '{buffer.name}' changes with the seed. Make that a parameter.",
        )
    native.fill(buffer.id, located.for_worker())


def _locate_number(number: float) -> Located:
    is_float = isinstance(number, float)
    cell = ctypes.c_double(number) if is_float else ctypes.c_int64(int(number))
    return Located(
        cell, ctypes.addressof(cell), Layout("float64" if is_float else "int64", (), ()), False
    )


def locate_results(result: Any, left_out: list[Any]) -> list[Located]:
    """Each tensor and number in what a function has returned, but for those that are left out."""
    if result is None or any(result is other for other in left_out):
        return []
    if isinstance(result, tuple | list | dict):
        items = [result[key] for key in sorted(result)] if isinstance(result, dict) else result
        return [located for item in items for located in locate_results(item, left_out)]
    if framework := framework_of(result):
        return [framework.locate(result, dense=True)]
    if isinstance(result, int | float):
        return [_locate_number(result)]
    raise Fault(
        "failed_check",
        f"It returns a {type(result).__name__}, which is not a tensor or a number.",
        "Return the tensor itself.",
    )
