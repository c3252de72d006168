"""Time real x86 workloads built with and without the plugin, and check their outputs.

Each variant has a column: its change in time from stock, and in brackets its spills and reloads.
"same" marks code that equals stock's, which is not timed. Stock against its own copy shows the
noise. Builds are kept in the corpus. `scripts/install-packages corpus runtime` gets the sources.

GCC marks no spills, and its outputs are not compared, since it fuses other multiplications.
"""

import argparse
import json
import os
import re
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import geometric_mean

from .alternatives import SCHEDULERS
from .report import header, parallel_map, percent_change, row
from .stopwatch import PROCESSES, ROUNDS, time_libraries
from .suite import HALVES, Workload, runnable, select
from .toolchain import Toolchain
from .variants import Built, build_all, build_with_gcc

SLOWER = 1.02


@dataclass(frozen=True)
class Figures:
    time_over_stock: float
    spills: int | None
    same_as_stock: bool

    def __str__(self) -> str:
        change = "same" if self.same_as_stock else percent_change(self.time_over_stock)
        return change if self.spills is None else f"{change} ({self.spills})"


@dataclass(frozen=True)
class Result:
    workload: str
    code_base: str
    half: str
    stock_again: Figures
    variants: dict[str, Figures]

    @property
    def columns(self) -> list[Figures]:
        return [self.stock_again, *self.variants.values()]


def parse_variants(tools: Toolchain, texts: list[str]) -> dict[str, Toolchain]:
    variants = {}
    for text in texts or ["OptSched"]:
        name, folder, keys = [*text.split(":", 2), "", ""][:3]
        if not name or name in variants:
            sys.exit(f"--variant {text} needs a name of its own")
        variant = replace(tools, build=Path(folder).resolve()) if folder else tools
        if not variant.plugin.exists():
            sys.exit(f"{variant.plugin} does not exist")
        # A value may hold commas too.
        variants[name] = variant.with_keys(*filter(None, re.split(r",(?=\w+=)", keys)))
    return variants


def choose_workloads(half: str, only: list[str]) -> list[Workload]:
    workloads = select(*HALVES) if half == "both" else select(half)
    for name in only:
        if set(select(name)).isdisjoint(workloads):
            sys.exit(f"--half {half} has no workload or code base named {name}")
    chosen = runnable([each for each in workloads if not only or each in select(*only)])
    if not chosen:
        sys.exit("no workload is left to run")
    return chosen


def measure(
    workload: Workload, stock: Built, variants: dict[str, Built], options: argparse.Namespace
) -> Result:
    distinct = list({stock.library, *(built.library for built in variants.values())})
    unchecked = [built.library for built in variants.values() if built.is_from_gcc]
    ratios = time_libraries(
        workload.name, [stock.library, *distinct], options.rounds, options.processes, unchecked
    )
    ratio_of = dict(zip(distinct, ratios, strict=True))

    def figures(built: Built) -> Figures:
        same = built.library == stock.library
        spills = None if built.is_from_gcc else built.spills
        return Figures(1.0 if same else ratio_of[built.library], spills, same)

    again = Figures(ratio_of[stock.library], stock.spills, same_as_stock=False)
    ours = {name: figures(built) for name, built in variants.items()}
    return Result(workload.name, workload.code_base, workload.half, again, ours)


def summarise(half: str, results: list[Result]) -> None:
    columns = list(zip(*(result.columns for result in results), strict=True))
    times = [[each.time_over_stock for each in column] for column in columns]
    row(f"Geometric mean, {half}", *(percent_change(geometric_mean(own)) for own in times))
    row(f"Over 2% slower, {half}", *(sum(ratio > SLOWER for ratio in own) for own in times))
    row(f"Over 2% faster, {half}", *(sum(ratio < 2 - SLOWER for ratio in own) for own in times))
    row(f"Worst, {half}", *(percent_change(max(own)) for own in times))
    row(f"Spills, {half}", *(sum(each.spills or 0 for each in own) or "" for own in columns))


def print_times(titles: dict[str, str], libraries: list[Path]) -> None:
    """For libraries that each hold all the workloads named. The first is stock."""
    ratios = []
    for name, title in titles.items():
        ratios.append(time_libraries(name, libraries))
        row(title, *map(percent_change, ratios[-1]))
    means = map(geometric_mean, zip(*ratios, strict=True))
    row("Geometric mean", *map(percent_change, means))


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=[*HALVES, "both"], default="both")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="workloads or code bases"
    )
    parser.add_argument(
        "--variant",
        action="append",
        default=[],
        metavar="NAME:BUILD:KEY=VALUE,...",
        help="a column; an empty BUILD means --build, and the keys follow those of --set",
    )
    parser.add_argument(
        "--alternatives", action="store_true", help="add GCC, and LLVM's other schedulers"
    )
    parser.add_argument("--build-only", action="store_true", help="print spills, and time nothing")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the timed figures")
    parser.add_argument("--rounds", type=positive, default=ROUNDS)
    parser.add_argument("--processes", type=positive, default=PROCESSES)
    parser.add_argument("--tune", default="", help="a value for -mtune, such as native")


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    workloads = choose_workloads(options.half, options.only)
    variants = {
        name: build_all(own, workloads, plugin=True, tune=options.tune)
        for name, own in parse_variants(tools, options.variant).items()
    }
    if options.alternatives:
        for name, flags in SCHEDULERS.items():
            other = tools.with_llc_flags(*flags)
            variants[name] = build_all(other, workloads, plugin=False, tune=options.tune)
        variants["GCC"] = parallel_map(
            lambda each: build_with_gcc(tools, each, options.tune), workloads, os.cpu_count(), "GCC"
        )
    builds = [build_all(tools, workloads, plugin=False, tune=options.tune), *variants.values()]
    if options.build_only:
        header("Workload", "Half", "Stock", *variants)
        for workload, *own in zip(workloads, *builds, strict=True):
            row(workload.name, workload.half, *("" if b.is_from_gcc else b.spills for b in own))
        return
    header("Workload", "Stock again", *variants)
    results = []
    for workload, stock, *ours in zip(workloads, *builds, strict=True):
        results.append(measure(workload, stock, dict(zip(variants, ours, strict=True)), options))
        row(workload.name, *results[-1].columns)
    for half in HALVES:
        if members := [result for result in results if result.half == half]:
            summarise(half, members)
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, results)), indent=2) + "\n")
