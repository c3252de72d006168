"""Race big-number arithmetic in plain C against the assembly of GMP and OpenSSL.

Needs `scripts/install-packages runtime`, and an x86-64 processor with ADX. Each figure is time over
the assembly's, interleaved in one process, with outputs compared. The C is workloads/Carries.c.
It is built without the SLP vectoriser, which would move each final selection into vector registers.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean

from .chart import draw
from .report import header, row
from .stopwatch import time_libraries
from .toolchain import ROOT, Toolchain, run, scratch_folder

WORKLOADS = {
    "add": "`mpn_add_n`, 64 limbs",
    "addProduct": "`mpn_addmul_1`, 64 limbs",
    "multiply256": "`mpn_mul_n`, 4 limbs",
    "multiply512": "`mpn_mul_n`, 8 limbs",
    "p256": "`ecp_nistz256_mul_mont`",
    "montgomery384": "`bn_mul_mont`, 6 limbs",
    "montgomery1024": "`bn_mul_mont`, 16 limbs",
}
FLAGS = "-march=x86-64-v3 -madx -fPIC -shared -fno-semantic-interposition -falign-functions=64"
FLAGS += " -fno-slp-vectorize"
ASSEMBLY = "-DASSEMBLY -lgmp -l:libcrypto.a -Wl,--exclude-libs,ALL"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--efforts", nargs="+", default=["FAST", "DEEP"])
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw stock and the first effort")


def build(compiler: list[str], library: Path, *flags: str) -> Path:
    run([*compiler, *FLAGS.split(), ROOT / "bench/workloads/Carries.c", *flags, "-o", library])
    return library


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    with scratch_folder() as folder:
        stock = tools.clang(plugin=False)
        libraries = [
            build(stock, folder / "assembly.so", *ASSEMBLY.split()),
            build(stock, folder / "stock.so"),
        ]
        for effort in options.efforts:
            ours = tools.with_keys(f"EFFORT={effort}").clang(plugin=True)
            libraries.append(build(ours, folder / f"{effort}.so"))
        header("The assembly", "Stock", *(f"`{effort}`" for effort in options.efforts))
        table = [time_libraries(name, libraries) for name in WORKLOADS]
    for title, times in zip(WORKLOADS.values(), table, strict=True):
        row(title, *(f"{time:.2f}" for time in times))
    row("Geometric mean", *(f"{geometric_mean(times):.2f}" for times in zip(*table, strict=True)))
    if options.chart:
        titles = [title.replace("`", "") for title in WORKLOADS.values()]
        ratios = {title: times[:2] for title, times in zip(titles, table, strict=True)}
        caption = "Run time of plain C, from that of hand-written assembly."
        options.chart.write_text(draw(caption, ratios, ["Stock", "OptSched"], step=25))
