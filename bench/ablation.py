"""Show what ants, local search and trials each contribute.

Without trials, one recipe is searched and a model decides. Where local search alone takes less
time than with ants and spills as little, the ants add nothing at equal time either.
"""

import argparse
from statistics import geometric_mean

from .corpus import add_sets_option
from .report import header, percent_change, row
from .spills import compile_set, worse_functions
from .toolchain import Toolchain

SEARCHES = {
    "List scheduling": ["ACO_ENABLED=NO", "LOCAL_SEARCH=NO"],
    "With ants": ["LOCAL_SEARCH=NO", "ACO_ANT_PER_ITERATION=128"],
    "With local search": ["ACO_ENABLED=NO"],
    "With both": [],
}
VARIANTS = SEARCHES | {
    f"{title}, without trials": ["TRIALS=NO", *keys] for title, keys in SEARCHES.items()
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, ["x86-kernels"])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Set", "Search", "Spills", "Cycles", "Worse", "Search time", "llc time")
    for name in options.sets:
        stock = compile_set(tools, name, plugin=False)
        row(name, "Stock", stock.spills, "", "", "", "")
        for title, keys in VARIANTS.items():
            ours = compile_set(tools.with_keys("ENUM_ENABLED=NO", *keys), name, plugin=True)
            times = f"{ours.search_seconds:.2f} s", f"{ours.seconds / stock.seconds:.2f}x"
            cycles = percent_change(geometric_mean(ours.cycle_ratios)) if ours.cycle_ratios else ""
            row(name, title, ours.spills, cycles, len(worse_functions(stock, ours)), *times)
