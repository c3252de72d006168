"""Compare spills, occupancy and llc's time with stock, by what LLVM itself reports.

Spills are the spill and reload instructions in the final assembly. Weighted is the geometric
mean, over functions that spill, of the allocator's frequency-weighted cost. A function is worse
if that cost rose over 1% or its occupancy fell; where time decides, the first may be intended.
Cycles are the plugin's own estimate.
Each run starts with an empty cache.
"""

import argparse
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import geometric_mean

from .corpus import SETS, TRITON, add_sets_option, units
from .report import header, percent_change, progress, row
from .toolchain import Toolchain, read_stats, run, scratch_folder, stats_keys

MAX_WAVES = {"gcn": 10, TRITON: 8}


@dataclass
class Outcome:
    seconds: float = 0
    search_seconds: float = 0
    spills: int = 0
    weighted: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    waves: dict[str, int] = field(default_factory=dict)
    cycle_ratios: list[float] = field(default_factory=list)

    def add_remarks(self, file: str, remarks: str) -> None:
        for remark in remarks.split("--- !"):
            if re.search(r"^Name: +SpillReloadCopies", remark, re.M):
                function = re.findall(r"^Function: +(\S+)", remark, re.M)[0]
                costs = re.findall(r"Total\w*(?:Spills|Reloads)Cost: +'?([-+.\de]+)", remark)
                self.weighted[f"{file}:{function}"] += sum(map(float, costs))

    def add_assembly(self, file: str, assembly: str) -> None:
        self.spills += count_spills(assembly)
        kernels = re.findall(r"\.amdhsa_kernel (\S+).*?; Occupancy: (\d+)", assembly, re.S)
        self.waves.update((f"{file}:{name}", int(waves)) for name, waves in kernels)


def count_spills(assembly: str) -> int:
    return len(re.findall(r"(?:Spill|Reload)$", assembly, re.M))


def compile_set(tools: Toolchain, set_name: str, *, plugin: bool) -> Outcome:
    outcome = Outcome()
    with scratch_folder() as scratch:
        remarks, stats = scratch / "remarks.yaml", scratch / "stats.jsonl"
        llc = tools.with_keys(*stats_keys(stats), f"CACHE_DIR={scratch}/cache").llc(plugin=plugin)
        llc += ["-pass-remarks-filter=regalloc", f"-pass-remarks-output={remarks}"]
        for unit in progress(units(tools, set_name), set_name):
            start = time.monotonic()
            assembly = run([*llc, unit.bitcode, "-o", "-"])
            outcome.seconds += time.monotonic() - start
            outcome.add_remarks(unit.name, remarks.read_text())
            outcome.add_assembly(unit.name, assembly)
        for function in read_stats(stats, "function") if plugin else []:
            outcome.search_seconds += function["search_seconds"]
            if function["outcome"] == "applied" and "cycles_after" in function:
                outcome.cycle_ratios.append(function["cycles_after"] / function["cycles_before"])
    return outcome


def weighted_ratios(stock: Outcome, ours: Outcome) -> dict[str, float]:
    functions = {*stock.weighted, *ours.weighted}
    spilling = [name for name in functions if stock.weighted[name] or ours.weighted[name]]
    return {name: (ours.weighted[name] + 1) / (stock.weighted[name] + 1) for name in spilling}


def worse_functions(stock: Outcome, ours: Outcome) -> set[str]:
    costlier = {name for name, ratio in weighted_ratios(stock, ours).items() if ratio > 1.01}
    return costlier | {name for name, waves in stock.waves.items() if ours.waves[name] < waves}


def raised_kernels(stock: Outcome, ours: Outcome) -> int:
    return sum(ours.waves[kernel] > waves for kernel, waves in stock.waves.items())


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, [*SETS, TRITON])
    parser.add_argument("--repeats", type=int, default=1, help="times are the fastest of these")


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Set", "Stock", "OptSched", "Weighted", "Cycles", "Raised", "Worse", "llc time")
    for name in options.sets:
        runs = [compile_set(tools, name, plugin=on) for on in (False, True) * options.repeats]
        stock, ours = (min(runs[side::2], key=lambda run: run.seconds) for side in (0, 1))
        raisable = sum(waves < MAX_WAVES[name] for waves in stock.waves.values())
        row(
            name,
            stock.spills,
            ours.spills,
            percent_change(geometric_mean(weighted_ratios(stock, ours).values() or [1])),
            percent_change(geometric_mean(ours.cycle_ratios or [1])),
            f"{raised_kernels(stock, ours)} of {raisable}" if raisable else "",
            len(worse_functions(stock, ours)),
            f"{ours.seconds / stock.seconds:.2f}x",
        )
