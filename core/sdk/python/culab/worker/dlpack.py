"""Offers the worker's memory on the GPU to a framework, through DLPack."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

from .layouts import ELEMENTS, Layout

CPU, CUDA = 1, 2
MOST_DIMENSIONS = 64
CAPSULE_NAME = b"dltensor"


class ManagedTensor(ctypes.Structure):
    """DLManagedTensor, followed by the two arrays that it points to."""

    _fields_ = [
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("manager_ctx", c_void_p),
        ("deleter", c_void_p),
        ("own_shape", c_int64 * MOST_DIMENSIONS),
        ("own_strides", c_int64 * MOST_DIMENSIONS),
    ]


libc = ctypes.CDLL(None)
libc.calloc.restype = c_void_p
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


@dataclass(frozen=True)
class Offer:
    address: int
    layout: Layout
    on_device: bool

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA if self.on_device else CPU, 0

    def __dlpack__(self, **_: Any) -> Any:
        """The framework frees the description. The memory stays the worker's."""
        address = libc.calloc(1, ctypes.sizeof(ManagedTensor))
        tensor = ManagedTensor.from_address(address)
        element, dimensions = ELEMENTS[self.layout.dtype], len(self.layout.shape)
        tensor.data, tensor.ndim = self.address, dimensions
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        tensor.code, tensor.bits, tensor.lanes = element.dlpack_code, 8 * element.size, 1
        tensor.own_shape[:dimensions] = self.layout.shape
        tensor.own_strides[:dimensions] = self.layout.strides
        tensor.shape = ctypes.cast(tensor.own_shape, POINTER(c_int64))
        tensor.strides = ctypes.cast(tensor.own_strides, POINTER(c_int64))
        tensor.deleter = ctypes.cast(libc.free, c_void_p)
        return new_capsule(address, CAPSULE_NAME, None)
