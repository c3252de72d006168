"""Writes the LLVM IR of the matmul and attention kernels that ship in Triton's wheel, for gfx942.

Runs with that wheel on the path, and needs neither a card nor PyTorch.
"""

import sys
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

# Only the kernels' launchers use it.
sys.modules["torch"] = MagicMock(**{"autograd.Function": type("Function", (), {"apply": None})})

import triton  # noqa: E402
import triton.language as tl  # noqa: E402
import triton.ops  # noqa: E402
from triton.backends.compiler import GPUTarget  # noqa: E402
from triton.compiler import ASTSource, AttrsDescriptor  # noqa: E402
from triton.compiler.compiler import make_backend  # noqa: E402

TARGET = GPUTarget("hip", "gfx942", 64)
HALF_TENSORS = ("A", "B", "C", "Q", "K", "V", "Out", "DO", "DQ", "DK", "DV")
# A row's elements are adjacent, so Triton's launcher would compile these strides in as 1.
UNIT_STRIDES = [f"stride_{name}" for name in ("ak", "bn", "cn", "qk", "kk", "vk", "on")]


def type_of(name: str, *, is_matmul: bool) -> str:
    if name in HALF_TENSORS and not (is_matmul and name == "K"):
        return "*fp16"
    return {"L": "*fp32", "D": "*fp32", "sm_scale": "fp32"}.get(name, "i32")


def write_ir(path: Path, kernel: Any, warps: int, **constants: object) -> None:
    """Takes the compiler's stages as far as LLVM IR: the last ones need ROCm's linker."""
    names = kernel.arg_names
    constants |= {name: 1 for name in UNIT_STRIDES if name in names}
    signature = {
        place: type_of(name, is_matmul="M" in names)
        for place, name in enumerate(names)
        if name not in constants
    }
    aligned = AttrsDescriptor(divisible_by_16={at for at in signature if signature[at] != "fp32"})
    known = {names.index(name): value for name, value in constants.items()}
    source = ASTSource(kernel, signature, known, aligned)
    backend = make_backend(TARGET)
    options = backend.parse_options({"num_warps": warps})
    context = triton._C.libtriton.ir.context()
    triton._C.libtriton.ir.load_dialects(context)
    backend.load_dialects(context)
    stages: dict[str, Any] = {}
    backend.add_stages(stages, options)
    code = source.make_ir(options, backend.get_codegen_implementation(), context)
    metadata: dict[str, object] = {}
    for stage in ("ttir", "ttgir", "llir"):
        code = stages[stage](code, metadata)
    path.write_text(code)


def main(folder: Path) -> None:
    matmul = sys.modules["triton.ops.matmul"]._kernel.fn.fn
    attention = sys.modules["triton.ops.flash_attention"]
    # From the kernel's own list of configurations.
    for rows, columns, depth, warps in (
        (128, 256, 32, 8),
        (256, 64, 32, 4),
        (128, 128, 32, 4),
        (128, 64, 64, 4),
        (64, 32, 32, 2),
    ):
        write_ir(
            folder / f"matmul-{rows}x{columns}x{depth}.ll",
            matmul,
            warps,
            acc_dtype=tl.float32,
            input_precision=None,
            fp8_fast_accum=True,
            BLOCK_M=rows,
            BLOCK_N=columns,
            BLOCK_K=depth,
            GROUP_M=8,
            SPLIT_K=1,
            EVEN_K=True,
            AB_DTYPE=tl.float16,
        )
    # As their launchers choose.
    for head in (64, 128):
        for causal in (False, True):
            name = f"{head}{'-causal' if causal else ''}.ll"
            write_ir(
                folder / f"attention-{name}",
                attention._fwd_kernel,
                4 if head <= 64 else 8,
                BLOCK_M=128,
                BLOCK_N=64,
                BLOCK_DMODEL=head,
                IS_CAUSAL=causal,
            )
            write_ir(
                folder / f"attention-backward-{name}",
                attention._bwd_kernel,
                8,
                BLOCK_M=64,
                BLOCK_N=64,
                BLOCK_DMODEL=head,
                SEQUENCE_PARALLEL=False,
                CAUSAL=causal,
                MMA_V3=True,
            )


main(Path(sys.argv[1]))
