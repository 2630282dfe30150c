"""RMSNorm: each row is divided by its root mean square, and then scaled by a weight."""

import culab
import torch
import triton
import triton.language as tl

EPSILON = 1e-6


# The CUDA kernel loads 16 bytes at a time, and the Triton kernel holds a whole row.
@culab.inputs(rows=[64, 16384], width=culab.Size(4096, min=8, max=16384, multiple_of=8))
def inputs(rows: int, width: int) -> tuple[object, object]:
    return (
        culab.normal(rows, width, dtype=torch.bfloat16, contiguous=True),
        culab.weight(culab.normal(width, dtype=torch.bfloat16)),
    )


culab.work(bytes="4 * rows * width")


@culab.reference
def eager(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    """One kernel for each operator"""
    wide = x.float()
    return (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + EPSILON)).to(x.dtype) * w


@culab.variant
def built_in(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    """PyTorch's own operator"""
    return torch.nn.functional.rms_norm(x, w.shape, w, EPSILON)


@culab.variant
@torch.compile
def compiled(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    """The same operators, fused by torch.compile"""
    return eager(x, w)


@triton.jit
def normalise_row(x, w, out, width, epsilon, BLOCK: tl.constexpr):
    start = tl.program_id(0).to(tl.int64) * width
    column = tl.arange(0, BLOCK)
    inside = column < width
    values = tl.load(x + start + column, mask=inside, other=0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(values * values) / width + epsilon)
    weights = tl.load(w + column, mask=inside).to(tl.float32)
    tl.store(out + start + column, values * scale * weights, mask=inside)


@culab.variant(name="triton", warps=8)
def launch_triton(x: torch.Tensor, w: torch.Tensor, warps: int) -> torch.Tensor:
    """A Triton program for each row"""
    rows, width = x.shape
    out = torch.empty_like(x)
    block = triton.next_power_of_2(width)
    normalise_row[(rows,)](x, w, out, width, EPSILON, BLOCK=block, num_warps=warps)
    return out


culab.variant(
    culab.kernel(
        "rmsnorm.cu",
        "normalise_rows",
        grid="rows",
        block=256,
        args=["x", "w", "out", "width", EPSILON],
    ),
    name="cuda",
)
