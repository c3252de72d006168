"""Show time and memory for one block of 100, 1,000 and 10,000 instructions."""

import argparse
import random

from .report import header, row
from .spills import count_spills
from .toolchain import Toolchain, read_stats, run_measured, scratch_folder, stats_keys

SIZES = (100, 1000, 10000)
OPERAND_REACH = 48


def straight_line_function(size: int) -> str:
    """Random integer arithmetic whose operands are recent results, all of them used."""
    chooser = random.Random(size)
    lines = ["define i64 @block(ptr %in) {"]
    unused: list[int] = []
    for number in range(size):
        if len(unused) < 8:
            lines.append(f"  %p{number} = getelementptr i64, ptr %in, i64 {number}")
            lines.append(f"  %v{number} = load i64, ptr %p{number}")
        else:
            first = unused.pop(chooser.randrange(len(unused)))
            second = chooser.randrange(max(number - OPERAND_REACH, 0), number)
            unused = [value for value in unused if value != second]
            operation = chooser.choice(["add", "mul"]) if first == second else "xor"
            operation = chooser.choice([operation, "add", "mul"])
            lines.append(f"  %v{number} = {operation} i64 %v{first}, %v{second}")
        unused.append(number)
    lines += [f"  store volatile i64 %v{value}, ptr %in" for value in unused]
    return "\n".join([*lines, "  ret i64 0", "}", ""])


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Instructions", "Stock llc", "With OptSched", "Of that, search", "More memory", "Spills")
    for size in options.sizes:
        with scratch_folder() as scratch:
            source, stats = scratch / "block.ll", scratch / "stats"
            source.write_text(straight_line_function(size))
            usages, spills = [], []
            for plugin in (False, True):
                llc = tools.with_keys(*stats_keys(stats)).llc(plugin=plugin)
                usages.append(run_measured([*llc, "-mtriple=x86_64", "-mcpu=x86-64-v3", source]))
                spills.append(count_spills(source.with_suffix(".s").read_text()))
            row(
                max(region["size"] for region in read_stats(stats, "region")),
                *(f"{usage.seconds:.2f} s" for usage in usages),
                f"{read_stats(stats, 'function')[0]['search_seconds']:.2f} s",
                f"{usages[1].megabytes - usages[0].megabytes:.0f} MB",
                f"{spills[0]} to {spills[1]}",
            )
