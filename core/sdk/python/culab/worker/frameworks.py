"""What culab needs of each framework. One is imported only if the user's code asks for it."""

import contextlib
import ctypes
import functools
import importlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..declarations import Skipped
from . import native
from .dlpack import Offer
from .errors import Fault
from .layouts import ELEMENTS, Layout, name_of, row_major


@dataclass(frozen=True)
class Located:
    """Where a tensor's elements are. They stay there as long as `owner` lives."""

    owner: Any
    address: int
    layout: Layout
    on_device: bool

    def for_worker(self) -> native.Array:
        element = ELEMENTS[self.layout.dtype]
        element_type = native.Type(element.kind, element.size, element.lanes)
        return native.Array(self.address, element_type, self.on_device)


class Framework:
    """The defaults are those of NumPy's interface."""

    module: Any
    on_device = True
    unguarded = ""  # Why the tensors that it allocates on the GPU get no poison or guard zones.

    def use_stream(self, stream: int) -> None:
        """Makes the worker's stream the one that work goes to."""

    def join(self, result: Any, stream: int) -> None:
        """Makes the worker's stream wait for the result, if that is made on another."""

    def wrap(self, address: int, layout: Layout) -> Any:
        return self.module.from_dlpack(Offer(address, layout, self.on_device))

    def locate(self, tensor: Any, dense: bool) -> Located:
        """With `dense`, of a copy in row-major order unless it is in that order already."""
        raise NotImplementedError

    def copy_as(self, tensor: Any, dtype: str) -> Any:
        return tensor.astype(dtype)

    def seed(self, seed: int) -> None:
        self.module.random.seed(seed % 2**32)

    @contextlib.contextmanager
    def as_installed(self, exact: bool = False) -> Iterator[None]:
        """Undoes for a while what a variant has changed. With `exact`, TF32 is not used."""
        yield


def locate_like_numpy(module: Any, array: Any, dense: bool) -> tuple[Any, Layout]:
    if dense or any(stride < 0 for stride in array.strides):
        array = module.asarray(array, order="C")
        return array, Layout(name_of(array.dtype), array.shape, row_major(array.shape))
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return array, Layout(name_of(array.dtype), array.shape, strides)


class NumPy(Framework):
    on_device = False

    def __init__(self) -> None:
        self.module = importlib.import_module("numpy")

    def wrap(self, address: int, layout: Layout) -> Any:
        """Through DLPack's first version, an array would be read-only."""
        if not hasattr(self.module, layout.dtype) and layout.dtype != "bool":
            raise Skipped(f"NumPy has no type {layout.dtype}.")
        size = ELEMENTS[layout.dtype].size
        memory = (ctypes.c_char * (layout.span * size)).from_address(address)
        strides = [stride * size for stride in layout.strides]
        return self.module.ndarray(layout.shape, layout.dtype, memory, strides=strides)

    def locate(self, tensor: Any, dense: bool) -> Located:
        array, layout = locate_like_numpy(self.module, self.module.asarray(tensor), dense)
        return Located(array, array.ctypes.data, layout, False)


class CuPy(Framework):
    def __init__(self) -> None:
        self.module = importlib.import_module("cupy")
        cuda = self.module.cuda

        def allocate(size: int, _device: int) -> int:
            address: int | None = native.allocate(size, cuda.get_current_stream().ptr)
            if address is None:
                raise MemoryError(f"Not enough GPU memory for {size} bytes.")
            return address

        self.allocator = cuda.PythonFunctionAllocator(allocate, lambda data, _: native.free(data))
        cuda.set_allocator(self.allocator.malloc)

    def use_stream(self, stream: int) -> None:
        self.stream = self.module.cuda.ExternalStream(stream)
        self.stream.use()

    def locate(self, tensor: Any, dense: bool) -> Located:
        array, layout = locate_like_numpy(self.module, tensor, dense)
        return Located(array, array.data.ptr, layout, True)


class Jax(Framework):
    unguarded = "culab finds them with its own allocator, which JAX cannot use."

    def __init__(self) -> None:
        self.jax = importlib.import_module("jax")
        self.module = self.jax.numpy

    def join(self, result: Any, stream: int) -> None:
        for array in self.jax.tree.leaves(result):
            if isinstance(array, self.jax.Array):
                array.__dlpack__(stream=stream)

    def wrap(self, address: int, layout: Layout) -> Any:
        array = super().wrap(address, layout)
        if array.unsafe_buffer_pointer() != address:
            raise Skipped(f"JAX cannot use {layout} as it lies in memory.")
        return array

    def locate(self, tensor: Any, dense: bool) -> Located:
        layout = Layout(name_of(tensor.dtype), tensor.shape, row_major(tensor.shape))
        on_device = next(iter(tensor.devices())).platform != "cpu"
        return Located(
            tensor, tensor.block_until_ready().unsafe_buffer_pointer(), layout, on_device
        )

    def copy_as(self, tensor: Any, dtype: str) -> Any:
        return tensor.astype(self.jax.dtypes.canonicalize_dtype(dtype))

    def seed(self, seed: int) -> None:
        """Its random numbers come from keys alone."""

    @contextlib.contextmanager
    def as_installed(self, exact: bool = False) -> Iterator[None]:
        with self.jax.default_matmul_precision("highest" if exact else None):
            yield


class Torch(Framework):
    """On the CPU. It must be made before any variant's code is imported."""

    on_device = False

    def __init__(self) -> None:
        torch = self.module = importlib.import_module("torch")
        torch.set_grad_enabled(False)
        self.precision = self.read_precision()
        layers = [layer for layer in vars(torch.nn).values() if isinstance(layer, type)]
        self.functions = [
            (owner, name, value)
            for owner in (torch, torch.nn.functional, torch.Tensor, *layers)
            for name, value in vars(owner).items()
            if callable(value) and not isinstance(value, type)
            if owner not in layers or name == "forward"
        ]

    def read_precision(self) -> list[bool]:
        matmul, cudnn = self.module.backends.cuda.matmul, self.module.backends.cudnn
        if not hasattr(cudnn, "conv"):  # Before 2.9. Since then, this may raise an exception.
            return [matmul.allow_tf32, cudnn.allow_tf32]
        return [matmul.fp32_precision == "tf32", cudnn.conv.fp32_precision == "tf32"]

    def set_precision(self, allows_tf32: list[bool]) -> None:
        backends = self.module.backends
        backends.cuda.matmul.allow_tf32, backends.cudnn.allow_tf32 = allows_tf32

    def locate(self, tensor: Any, dense: bool) -> Located:
        # Unlike Tensor, its base in C++ cannot be patched to do work as the result is looked at.
        base = self.module.Tensor.__base__
        if dense:
            tensor = base.contiguous(base.resolve_neg(base.resolve_conj(tensor)))
        shape = tuple(base.size(tensor))
        strides = row_major(shape) if dense else base.stride(tensor)
        layout = Layout(name_of(base.dtype.__get__(tensor)), shape, strides)
        return Located(tensor, base.data_ptr(tensor), layout, base.is_cuda.__get__(tensor))

    def copy_as(self, tensor: Any, dtype: str) -> Any:
        return tensor.to(getattr(self.module, dtype), copy=True)

    def seed(self, seed: int) -> None:
        self.module.manual_seed(seed)

    @contextlib.contextmanager
    def as_installed(self, exact: bool = False) -> Iterator[None]:
        patched = [
            (owner, name, original, getattr(owner, name))
            for owner, name, original in self.functions
            if vars(owner).get(name, original) is not original
        ]
        precision = self.read_precision()
        for owner, name, original, _ in patched:
            setattr(owner, name, original)
        self.set_precision([False, False] if exact else self.precision)
        try:
            yield
        finally:
            self.set_precision(precision)
            for owner, name, _, patch in patched:
                setattr(owner, name, patch)


class TorchOnGpu(Torch):
    on_device = True

    def __init__(self) -> None:
        super().__init__()
        memory = self.module.cuda.memory
        if os.environ.get("CULAB_TORCH_ALLOCATOR"):
            self.unguarded = (
                "it needs PyTorch's own allocator, as torch.compile does for CUDA graphs."
            )
        elif self.module.cuda.is_initialized():
            self.unguarded = "PyTorch used the GPU before culab could give it an allocator."
        else:
            allocator = memory.CUDAPluggableAllocator(
                str(native.PATH), "culab_torch_allocate", "culab_free"
            )
            allocator.allocator().set_record_stream_fn(
                ctypes.cast(native.share, ctypes.c_void_p).value
            )
            memory.change_current_allocator(allocator)

    def use_stream(self, stream: int) -> None:
        self.module.cuda.set_stream(self.module.cuda.ExternalStream(stream))


@functools.cache
def named(takes: str) -> Framework:
    """A build of PyTorch that has no CUDA runs on the host."""
    if takes == "torch":
        has_cuda = importlib.import_module("torch").version.cuda is not None
        return TorchOnGpu() if has_cuda else named("torch.cpu")
    return {"torch.cpu": Torch, "cupy": CuPy, "jax": Jax, "numpy": NumPy}[takes]()


def in_use() -> list[str]:
    return [name for name in ("torch", "cupy", "jax", "numpy") if name in sys.modules]


def framework_of(value: Any) -> Framework | None:
    """None if it is no tensor. Raises a Fault for a subclass, which could put its work off."""
    for name in in_use():
        module = sys.modules[name]
        if name == "jax":
            if isinstance(value, module.Array):
                return named(name)
            continue
        plain = (module.Tensor, module.nn.Parameter) if name == "torch" else (module.ndarray,)
        if type(value) in plain or (name == "numpy" and isinstance(value, module.generic)):
            return named(name)
        if isinstance(value, plain):
            raise Fault(
                "late_work",
                f"It gives a {type(value).__name__}, a subclass of {plain[0].__name__} that "
                "may do its work only when it is read, which is after the timing has ended.",
                f"Return a plain {plain[0].__name__}.",
            )
    return None
