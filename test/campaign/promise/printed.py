"""Reads what LLVM says about each function, in the assembly and the optimization record."""

import re
from dataclasses import dataclass

from bench.toolchain import run

# The registers are those that a wave is given, after padding for amdgpu-waves-per-eu.
KERNEL_COMMENTS = {
    "occupancy": "Occupancy",
    "vgprs": "NumVGPRsForWavesPerEU",
    "sgprs": "NumSGPRsForWavesPerEU",
    "lds": "LDSByteSize",
}


@dataclass
class Printed:
    code: list[str]
    spills: int
    weighted_spills: float = 0
    # Only kernels have these. `vgprs` includes AGPRs.
    occupancy: int | None = None
    vgprs: int | None = None
    sgprs: int | None = None
    lds: int | None = None


def count_spills(text):
    """LLVM prints no comment inside an s_clause, so on a GPU each use of the stack counts.

    The generated code keeps nothing else there.
    """
    pattern = r"^\t(?:(?:scratch|buffer)_(?:load|store)|(?!s_clause).*(?:Spill|Reload)$)"
    return len(re.findall(pattern, text, re.M))


def evaluate(tools, machine, assembly_file, expressions):
    """LLVM 22 leaves to the assembler what depends on a function that it has yet to compile."""
    if all(expression.isdigit() for expression in expressions):
        return [int(expression) for expression in expressions]
    lines = re.findall(r"^\s*\.set .*", assembly_file.read_text(), re.M)
    lines += [f".long {expression}" for expression in expressions]
    question = assembly_file.with_suffix(".symbols.s")
    question.write_text("\n".join(lines) + "\n")
    flags = [flag.replace("-mtriple", "-triple") for flag in machine.flags]
    answer = run([tools.program("llvm-mc"), *flags, question])
    return [int(number) for number in re.findall(r"^\s*\.long\s+(.*)", answer, re.M)]


def read_assembly(tools, machine, path):
    functions, pending = {}, []
    for part in path.read_text().split("-- Begin function ")[1:]:
        name, text = part.split()[0], part.split("-- End function")[0]
        code = re.findall(r"^\t[a-z].*", text, re.M)
        functions[name] = Printed(code, count_spills(text))
        if ".amdhsa_kernel" in text:
            for field, title in KERNEL_COMMENTS.items():
                expression = re.search(rf"^; {title}: (.*?)(?: bytes.*)?$", part, re.M)[1]
                pending.append((name, field, expression))
    numbers = evaluate(tools, machine, path, [expression for *_, expression in pending])
    for (name, field, _), number in zip(pending, numbers, strict=True):
        setattr(functions[name], field, number)
    return functions


def read_remarks(path):
    """Each remark as one flat dictionary. Its own fields win over arguments of the same name."""
    remarks = []
    for text in path.read_text().split("--- !")[1:]:
        fields = re.findall(r"^(?:  - )?(\w+): +'?(.*?)'?$", text, re.M)
        remarks.append({**dict(reversed(fields)), "Kind": text.split()[0]})
    return remarks


def add_spill_costs(functions, remarks):
    """AMDGPU allocates each bank on its own, with a remark for each."""
    for remark in remarks:
        if (remark["Pass"], remark["Name"]) == ("regalloc", "SpillReloadCopies"):
            costs = [remark[key] for key in remark if key.endswith(("SpillsCost", "ReloadsCost"))]
            functions[remark["Function"]].weighted_spills += sum(map(float, costs))
