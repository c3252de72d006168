"""Compare spills and occupancy with LLVM's other schedulers, by what LLVM itself reports.

A cell has the set's spills and reloads, and in brackets the functions that got worse than stock.
On AMDGPU it also has the kernels whose occupancy rose. `runtime --alternatives` times them.
"""

import argparse
import os
import subprocess

from .corpus import TRITON, add_sets_option, units
from .report import header, parallel_map, row
from .spills import MAX_WAVES, Outcome, compile_set, raised_kernels, worse_functions
from .toolchain import Toolchain

OFF = "-enable-misched=false"
SCHEDULERS = {
    "No scheduler": (OFF,),
    **{name: (f"-misched={name}",) for name in ("converge", "ilpmin", "ilpmax")},
    # These order the code earlier, and the usual scheduler would undo their work.
    **{name: (f"-pre-RA-sched={name}", OFF) for name in ("list-burr", "list-hybrid", "list-ilp")},
}
AMDGPU_SCHEDULERS = {
    name: (f"-misched={name}",)
    for name in (
        "gcn-max-ilp",
        "gcn-iterative-ilp",
        "gcn-iterative-minreg",
        "gcn-iterative-max-occupancy-experimental",
    )
}


def describe(stock: Outcome, other: Outcome) -> str:
    raised = f", {raised_kernels(stock, other)} raised" if stock.waves else ""
    return f"{other.spills}{raised} ({len(worse_functions(stock, other))})"


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, ["x86-kernels", "a64-kernels", "rv64-kernels", "gcn", TRITON])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    units(tools, *options.sets)
    stock = {name: compile_set(tools, name, plugin=False) for name in options.sets}
    header("Scheduler", *options.sets)
    row("Stock", *(outcome.spills for outcome in stock.values()))

    def compare(title: str, how: Toolchain, *, plugin: bool = False) -> None:
        def cell(name: str) -> str:
            if title in AMDGPU_SCHEDULERS and name not in MAX_WAVES:
                return ""
            try:
                return describe(stock[name], compile_set(how, name, plugin=plugin))
            except subprocess.CalledProcessError:
                if plugin:
                    raise
                return "llc fails"

        row(title, *parallel_map(cell, options.sets, os.cpu_count(), title))

    for title, flags in (SCHEDULERS | AMDGPU_SCHEDULERS).items():
        compare(title, tools.with_llc_flags(*flags))
    compare("OptSched", tools, plugin=True)
