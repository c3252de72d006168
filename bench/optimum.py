"""Count how often the colony alone reaches the optimum that exact search proves.

Each of the corpus's regions of up to 64 instructions is searched with each recipe. Searches
whose list schedule is optimal already are counted too, and shown apart.
"""

import argparse

from .corpus import SETS, add_sets_option, dump_regions
from .report import header, row
from .toolchain import Toolchain, scratch_folder


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, SETS)
    parser.add_argument("--budget", type=int, default=100, help="REGION_TIMEOUT for the proofs")


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    with scratch_folder() as regions:
        dump_regions(tools, options.sets, regions)

        def solve(*keys: str) -> list[tuple[int, bool]]:
            # With one pass, all searches of a region minimise the same cost.
            report = tools.with_keys("USE_TWO_PASS=NO", *keys).solve("--max-size=64", regions)
            return [(region["cost"], region["optimal"]) for region in report["regions"]]

        exact = solve(f"REGION_TIMEOUT={options.budget}")
        colony = solve("ENUM_ENABLED=NO")
        listed = solve("ENUM_ENABLED=NO", "ACO_ENABLED=NO", "LOCAL_SEARCH=NO")
    closed = [index for index, (_, optimal) in enumerate(exact) if optimal]
    header("Searches", "Closed", "List scheduler matches", "Colony matches", "Largest miss")
    matches = [sum(found[i][0] == exact[i][0] for i in closed) for found in (listed, colony)]
    row(
        len(exact),
        len(closed),
        *(f"{count} ({count / len(closed):.1%})" for count in matches),
        f"{max(colony[i][0] / max(exact[i][0], 1) for i in closed) - 1:.1%}",
    )
