"""Compare llvm-mca's cycles for the blocks that the plugin changed, on in-order cores.

Blocks are matched by the IR block that they came from. A block counts as changed if it has at
least 8 instructions and their sequence of opcodes differs. Calls are left out of both sides.
"""

import argparse
import re
from statistics import geometric_mean

from .corpus import add_sets_option, units
from .report import header, percent_change, progress, row
from .toolchain import Toolchain, run, scratch_folder

CORES = {
    "a64": ["-mtriple=aarch64", "-mcpu=cortex-a55"],
    "rv64": ["-mtriple=riscv64", "-mcpu=sifive-u74"],
}
CALLS = {"bl", "blr", "call", "jalr", "tail"}
SMALLEST_BLOCK = 8
ITERATIONS = 10
Blocks = dict[tuple[str, str], list[str]]


def split_blocks(assembly: str, *, only_loops: bool = False) -> Blocks:
    blocks: Blocks = {}
    loops: Blocks = {}
    function = label = ""
    key = None
    current: list[str] = []
    for line in assembly.splitlines():
        if start := re.match(r"([\w$][\w.$]*):", line):
            function = start[1]
        elif re.match(r"\.LBB\w+:|(//|#|@) %bb\.\d+:", line):
            label = line.partition(":")[0]
            name = re.search(r":\s+(?://|#|@) (%\S+)", line)
            key = (function, name[1]) if name else None
            current = blocks.setdefault(key, []) if key and not only_loops else []
        elif re.match(r"\t[a-z]", line) and (only_loops or line.split()[0] not in CALLS):
            # Labels that relocations refer to lie outside the block.
            current.append(re.sub(r"%pcrel_lo\(\S+?\)", "0", line))
            if key and label in line.split() and not CALLS.intersection(opcodes(current)):
                loops[key] = current.copy()
    return loops if only_loops else blocks


def simulate(
    tools: Toolchain, core: list[str], blocks: list[list[str]], iterations: int = ITERATIONS
) -> list[int]:
    with scratch_folder() as scratch:
        regions = ("\n".join(["# LLVM-MCA-BEGIN", *block, "# LLVM-MCA-END\n"]) for block in blocks)
        (scratch / "blocks.s").write_text("".join(regions))
        views = ["-all-views=false", "-summary-view", f"-iterations={iterations}"]
        # The Cortex-M models leave out `it`, which those cores fold.
        views.append("-skip-unsupported-instructions=lack-sched")
        text = run([tools.program("llvm-mca"), *core, *views, scratch / "blocks.s"])
    return [int(cycles) for cycles in re.findall(r"^Total Cycles: +(\d+)", text, re.M)]


def opcodes(block: list[str]) -> list[str]:
    return [line.split()[0] for line in block]


def changed_blocks(tools: Toolchain, set_name: str) -> list[tuple[list[str], list[str]]]:
    pairs = []
    for unit in progress(units(tools, set_name), set_name):
        # Unlike the corpus's bitcode, source keeps the names of its blocks.
        flags = [*unit.flags, "-fno-discard-value-names", "-S", str(unit.source), "-o", "-"]
        stock, ours = (split_blocks(run([*tools.clang(plugin=on), *flags])) for on in (False, True))
        for name, block in stock.items():
            if len(block) >= SMALLEST_BLOCK and opcodes(ours.get(name) or block) != opcodes(block):
                pairs.append((block, ours[name]))
    return pairs


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, [f"{cpu}-{kind}" for cpu in CORES for kind in ("kernels", "general")])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Set", "Changed blocks", "Stock cycles", "OptSched", "Total", "Geometric mean")
    for name in options.sets:
        pairs = changed_blocks(tools, name)
        if not pairs:
            row(name, 0, "", "", "", "")
            continue
        core = CORES[name.partition("-")[0]]
        stock, ours = (simulate(tools, core, list(side)) for side in zip(*pairs, strict=True))
        row(
            name,
            len(pairs),
            sum(stock) // ITERATIONS,
            sum(ours) // ITERATIONS,
            percent_change(sum(ours) / sum(stock)),
            percent_change(geometric_mean(b / a for a, b in zip(stock, ours, strict=True))),
        )
