"""The types of elements, and how a tensor lies in memory, whatever its framework."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

# The kinds of abi.h.
SIGNED, UNSIGNED, FLOATING, FP16, BF16, FP8_E4M3, FP8_E5M2 = range(1, 8)


class Element(NamedTuple):
    kind: int
    size: int
    dlpack_code: int
    wider: str = ""  # In which a reference is more exact.
    lanes: int = 1


ELEMENTS = {
    "bool": Element(UNSIGNED, 1, 6),
    **{f"int{8 * size}": Element(SIGNED, size, 0) for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": Element(UNSIGNED, size, 1) for size in (1, 2, 4, 8)},
    "float8_e4m3fn": Element(FP8_E4M3, 1, 10, "float32"),
    "float8_e5m2": Element(FP8_E5M2, 1, 12, "float32"),
    "bfloat16": Element(BF16, 2, 4, "float32"),
    "float16": Element(FP16, 2, 2, "float32"),
    "float32": Element(FLOATING, 4, 2, "float64"),
    "float64": Element(FLOATING, 8, 2),
    "complex64": Element(FLOATING, 8, 5, "complex128", lanes=2),
    "complex128": Element(FLOATING, 16, 5, lanes=2),
}


def spelling_of(dtype: Any) -> str:
    """'float32' for that text, and for the type of that name in any framework."""
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.").removesuffix("_")


def name_of(dtype: Any) -> str:
    name = spelling_of(dtype)
    if name not in ELEMENTS:
        raise TypeError(f"culab does not support the dtype {name}; it takes {', '.join(ELEMENTS)}")
    return name


def row_major(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True)
class Layout:
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # In elements.

    def __post_init__(self) -> None:
        if len(self.strides) != len(self.shape) or any(stride < 0 for stride in self.strides):
            raise ValueError(f"{self.strides} are not valid strides for the shape {self.shape}")

    @property
    def span(self) -> int:
        """The elements from its first to its last, with any gaps."""
        steps = zip(self.shape, self.strides, strict=True)
        return 0 if 0 in self.shape else 1 + sum((extent - 1) * stride for extent, stride in steps)

    @property
    def can_be_transposed(self) -> bool:
        is_matrix = len(self.shape) >= 2 and min(self.shape[-2:]) > 1
        return is_matrix and self.strides == row_major(self.shape)

    def transposed(self) -> "Layout":
        """The same shape, with its last two axes the other way round in memory."""
        return Layout(self.dtype, self.shape, (*self.strides[:-2], 1, self.shape[-2]))

    def __str__(self) -> str:
        return f"{self.dtype} of shape {list(self.shape)}"
