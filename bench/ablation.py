"""Show what ants, local search and trials each contribute.

Without trials, one recipe is searched and a model decides. Local search is nearly all the work
of both together, and ants alone get enough extra ants to take about as long.
"""

import argparse

from .corpus import add_sets_option
from .report import header, row
from .spills import compile_set, worse_functions
from .toolchain import Toolchain

VARIANTS = {
    "List scheduling": ["TRIALS=NO", "ACO_ENABLED=NO", "LOCAL_SEARCH=NO"],
    "Ants alone": ["TRIALS=NO", "LOCAL_SEARCH=NO", "ACO_ANT_PER_ITERATION=128"],
    "Local search alone": ["TRIALS=NO", "ACO_ENABLED=NO"],
    "Both": ["TRIALS=NO"],
    "Both, with trials": [],
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, ["x86-kernels"])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Set", "Search", "Spills", "Worse", "Search time", "llc time")
    for name in options.sets:
        stock = compile_set(tools, name, plugin=False)
        row(name, "Stock", stock.spills, "", "", "")
        for title, keys in VARIANTS.items():
            ours = compile_set(tools.with_keys("ENUM_ENABLED=NO", *keys), name, plugin=True)
            times = f"{ours.search_seconds:.2f} s", f"{ours.seconds / stock.seconds:.2f}x"
            row(name, title, ours.spills, len(worse_functions(stock, ours)), *times)
