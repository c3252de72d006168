"""Compare devices on the corpus's regions of 250 to 1000 instructions.

Placements count only the nodes that ants really placed, under the full cost model, over the
time spent in the device's calls, copies included. All devices must give the same orders.
"""

import argparse
import sys

from .corpus import CPU_SETS, add_sets_option, dump_regions
from .report import header, row
from .toolchain import Toolchain, scratch_folder

SEARCHES = {
    "Ants alone": ["LOCAL_SEARCH=NO", "ACO_ANT_PER_ITERATION=1024"],
    "EFFORT WIDE": [],
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, CPU_SETS)
    parser.add_argument("--devices", nargs="+", default=["CUDA", "OPENCL", "CPU"])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Search", "Device", "Seconds", "On the device", "G placements/s", "M moves/s")
    with scratch_folder() as regions:
        dump_regions(tools, options.sets, regions)
        for title, keys in SEARCHES.items():
            digests = set()
            for device in options.devices:
                searching = tools.with_keys("EFFORT=WIDE", f"DEVICE={device}", *keys)
                report = searching.solve("--min-size=250", "--max-size=1000", regions)
                digests.add(report["digest"])
                row(
                    title,
                    f"{device}, {report['device_name']}",
                    f"{report['seconds']:.3f}",
                    f"{report['device_seconds']:.3f}",
                    f"{report['placements_per_second'] / 1e9:.3f}",
                    f"{report['moves_per_second'] / 1e6:.1f}",
                )
            if len(digests) != 1:
                sys.exit("the devices found different orders")
