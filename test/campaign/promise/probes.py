"""Asks LLVM what a kernel's registers allow at each work-group size, with empty kernels."""

from functools import cache

from bench.toolchain import run, scratch_folder

from .configurations import WITH_UNIFIED_AGPRS
from .printed import read_assembly

# More than this many cost no further wave, and not every GPU can name them.
MOST_SGPRS = 102


def probe(tools, machine, lds, questions):
    """Each question is a work-group size, and the registers to clobber."""
    lines = [f"@lds = addrspace(3) global [{lds} x i8] poison"] if lds else []
    for index, (size, registers) in enumerate(questions):
        constraints = ",".join(["s"] * bool(lds) + [f"~{{{name}}}" for name in registers])
        operand = "ptr addrspace(3) @lds" if lds else ""
        lines += [
            f'define amdgpu_kernel void @p{index}() "amdgpu-flat-work-group-size"="{size},{size}"',
            f'{{ call void asm sideeffect "", "{constraints}"({operand}) ret void }}',
        ]
    with scratch_folder() as folder:
        source, assembly = folder / "probes.ll", folder / "probes.s"
        source.write_text("\n".join(lines))
        run([*tools.llc(plugin=False), *machine.flags, source, "-o", assembly])
        printed = read_assembly(tools, machine, assembly)
    return [printed[f"p{index}"] for index in range(len(questions))]


@cache
def hidden_sgprs(tools, machine):
    return probe(tools, machine, 0, [(64, ["s49", "vcc"])])[0].sgprs - 50


@cache
def best_size(tools, machine, lds, bounds):
    """The size that fits the most waves. If registers cost a wave at any size, they do there."""
    least, most = bounds
    sizes = [*range(most, least - 1, -machine.wave_size)]
    answers = probe(tools, machine, lds, [(size, ["v0"]) for size in sizes])
    return max(zip((answer.occupancy for answer in answers), sizes, strict=True))[1]


def clobbers(tools, machine, kernel):
    sgprs = min(max(kernel.sgprs - hidden_sgprs(tools, machine), 1), MOST_SGPRS)
    registers = [f"v{min(kernel.vgprs, 256) - 1}", f"s{sgprs - 1}", "vcc"]
    if kernel.vgprs > 256 and machine.cpu in WITH_UNIFIED_AGPRS:
        registers.append(f"a{kernel.vgprs - 257}")
    return registers


def lost_waves(tools, machine, bounds, stock, ours):
    """Describes a launch within the bounds at which `ours` fits fewer waves, if there is one."""
    if bounds[0] == bounds[1] or (ours.vgprs <= stock.vgprs and ours.sgprs <= stock.sgprs):
        return None
    size = best_size(tools, machine, stock.lds, bounds)
    questions = [(size, clobbers(tools, machine, kernel)) for kernel in (stock, ours)]
    before, after = (answer.occupancy for answer in probe(tools, machine, stock.lds, questions))
    if after >= before:
        return None
    registers = f"VGPRs {stock.vgprs} -> {ours.vgprs}, SGPRs {stock.sgprs} -> {ours.sgprs}"
    return f"{before} -> {after} with {size} threads ({registers})"
