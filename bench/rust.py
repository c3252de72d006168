"""Time real Rust crates built by cargo with and without the plugin, and check their outputs.

Needs a rustc of LLVM 18 to 22 and `scripts/install-packages crates`. The build is cargo's
release profile for x86-64-v3. Spills are the plugin's count, for the functions that it changed.
"""

import argparse
import shutil
from pathlib import Path

from .corpus import CRATES
from .report import header, row
from .runtime import print_times
from .toolchain import (
    ROOT,
    Toolchain,
    read_stats,
    run,
    run_measured,
    scratch_folder,
    spills_of_changed,
    stats_keys,
)

WORKLOADS = {
    "aes": "aes-soft",
    "blake2bp": "blake2b_simd",
    "blake3": "blake3",
    "chacha": "rand_chacha",
    "sha256": "sha2, SHA-256",
    "sha512": "sha2, SHA-512",
    "sha3": "sha3",
}


def build(flags: str, folder: Path, library: Path) -> float:
    """Returns the CPU time. All builds share a folder, since its path goes into symbols."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "bench/crates", folder)
    usage = run_measured(
        [
            *("env", "RUSTC_BOOTSTRAP=1", f"RUSTFLAGS=-Ctarget-cpu=x86-64-v3 -Awarnings {flags}"),
            *("cargo", "build", "--quiet", "--release", f"--manifest-path={folder}/Cargo.toml"),
            '--config=source.crates-io.replace-with="packages"',
            f'--config=source.packages.directory="{CRATES}"',
        ]
    )
    shutil.copy(folder / "target/release/libworkloads.so", library)
    return usage.cpu_seconds


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--efforts", nargs="+", default=["FAST", "DEEP"])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    with scratch_folder() as scratch:
        stock = scratch / "stock.so"
        seconds = build("", scratch / "crate", stock)
        libraries, costs, spills = [stock, stock], [], []
        for effort in options.efforts:
            stats = scratch / f"{effort}.jsonl"
            keys = tools.with_keys(f"EFFORT={effort}", *stats_keys(stats)).keys
            flags = run([tools.optsched, "flags", "--rust", *(f"--set={key}" for key in keys)])
            libraries.append(scratch / f"{effort}.so")
            costs.append(f"{build(flags.strip(), scratch / 'crate', libraries[-1]) / seconds:.2f}x")
            spills.append(spills_of_changed(read_stats(stats, "function")))

        header("Crate", "Stock again", *options.efforts)
        print_times(WORKLOADS, libraries)
        row("Spills and reloads", "", *spills)
        row("CPU time of the build", "", *costs)
