"""Verifies and times GPU kernels that are Python functions.

    import culab, torch

    @culab.inputs(rows=[64, 4096])
    def inputs(rows):
        return culab.normal(rows, 1024)

    @culab.reference
    def eager(x):
        return torch.softmax(x, -1)

    culab.variant(torch.compile(eager), name="compiled")

Save that as softmax.py, and run `culab run softmax.py`, or call `culab.run("softmax.py")`.
"""

from .declarations import Size, inputs, kernel, reference, skip, variant, work
from .running import Result, run
from .values import in_place, normal, uniform, weight

__all__ = [
    "Result",
    "Size",
    "in_place",
    "inputs",
    "kernel",
    "normal",
    "reference",
    "run",
    "skip",
    "uniform",
    "variant",
    "weight",
    "work",
]
