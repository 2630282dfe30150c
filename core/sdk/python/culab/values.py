"""What a plugin's inputs function returns, besides tensors and scalars of its own."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Random:
    """A tensor that culab will make and fill."""

    shape: tuple[int, ...]
    dtype: Any
    is_normal: bool
    spread: tuple[float, float]  # The mean and the deviation, or the two ends.
    within: tuple[float, float]
    strides: tuple[int, ...] | None
    contiguous: bool


@dataclass(frozen=True)
class InPlace:
    value: Any


@dataclass(frozen=True)
class Weight:
    value: Any


ANY_VALUE = (-math.inf, math.inf)


def _extents(shape: tuple[Any, ...]) -> tuple[int, ...]:
    is_one_sequence = len(shape) == 1 and isinstance(shape[0], tuple | list)
    extents = tuple(shape[0] if is_one_sequence else shape)
    if any(extent != int(extent) or extent < 0 for extent in extents):
        raise ValueError(f"a shape must consist of non-negative integers, not {extents}")
    return tuple(int(extent) for extent in extents)


def normal(
    *shape: Any,
    dtype: Any = "float32",
    mean: float = 0,
    std: float = 1,
    within: tuple[float, float] = ANY_VALUE,
    strides: tuple[int, ...] | None = None,
    contiguous: bool = False,
) -> Random:
    """Values in a bell curve.

    Probes replace them with harder ones, but never with any outside `within`. They also try a
    transposed layout, unless `contiguous` is set. `strides` are in elements.
    """
    return Random(_extents(shape), dtype, True, (mean, std), within, strides, contiguous)


def uniform(
    *shape: Any,
    dtype: Any = "float32",
    low: float = 0,
    high: float = 1,
    within: tuple[float, float] = ANY_VALUE,
    strides: tuple[int, ...] | None = None,
    contiguous: bool = False,
) -> Random:
    """Values from `low` up to `high`, which an integer never reaches. See also `normal`."""
    return Random(_extents(shape), dtype, False, (low, high), within, strides, contiguous)


def in_place(value: Any) -> InPlace:
    """An input that the functions change. It is restored before each call, and checked after it."""
    return InPlace(value)


def weight(value: Any) -> Weight:
    """An input that stays the same from call to call, so that a variant may prepare it once."""
    return Weight(value)
