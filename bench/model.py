"""Measure how well the pressure model predicts what the allocator does.

Looks at searched regions that are alone in their block. Compares the simulated spills with the
block's real ones, and for changed regions, the direction in which both moved. A plan counts as
delivered if the allocator needs at most a tenth more spills, and two besides.
"""

import argparse
import os
from collections import Counter
from statistics import correlation

from .corpus import CPU_SETS, add_sets_option, units
from .report import header, progress, row
from .toolchain import Record, Toolchain, read_stats, run, scratch_folder


def measured_regions(tools: Toolchain, set_name: str) -> list[Record]:
    with scratch_folder() as scratch:
        llc = tools.with_keys(f"STATS_FILE={scratch}/stats").llc(plugin=True)
        for unit in progress(units(tools, set_name), set_name):
            run([*llc, unit.bitcode, "-o", os.devnull])
        regions = read_stats(scratch / "stats", "region")

    def block(region: Record) -> tuple[str, str, int]:
        return region["module"], region["function"], region["block"]

    sharing = Counter(map(block, regions))
    searched = [r for r in regions if "device" in r]
    return [r for r in searched if "block_spills_before" in r and sharing[block(r)] == 1]


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, CPU_SETS)


def accuracy(regions: list[Record], predictor: str) -> list[str]:
    excess = [region[f"{predictor}_before"] for region in regions]
    spills = [region["block_spills_before"] for region in regions]
    agreed = sum((a > 0) == (b > 0) for a, b in zip(excess, spills, strict=True))
    falls = [r for r in regions if r[f"{predictor}_after"] < r[f"{predictor}_before"]]
    came = sum(r["block_spills_after"] < r["block_spills_before"] for r in falls)
    changed = [r for r in regions if r["outcome"] == "applied"]
    delivered = sum(r["block_spills_after"] <= 1.1 * r[f"{predictor}_after"] + 2 for r in changed)
    varies = len(set(excess)) > 1 and len(set(spills)) > 1
    return [
        f"{correlation(excess, spills):.2f}" if varies else "",
        f"{agreed / len(regions):.0%}" if regions else "",
        f"{came} of {len(falls)}",
        f"{delivered} of {len(changed)}",
    ]


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    columns = "Correlation", "Spills or not", "Predicted falls that came", "Delivered"
    header("Set", "Regions", *columns)
    for name in options.sets:
        regions = measured_regions(tools, name)
        row(name, len(regions), *accuracy(regions, "model_spills"))
