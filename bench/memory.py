"""Show the peak memory of clang together with its trials and scouts, one file at a time.

Pages that the processes share count once. The peak is sampled, so a brief one can be missed.
"""

import argparse
import os
import re
import subprocess
import time
from pathlib import Path

from .corpus import add_sets_option, units
from .report import header, progress, row
from .toolchain import Command, Toolchain

SECONDS_BETWEEN_SAMPLES = 0.002


def family_megabytes(process: int) -> float:
    folder = Path(f"/proc/{process}")
    try:
        children = (folder / f"task/{process}/children").read_text().split()
        shares = re.findall(r"^Pss_Anon: +(\d+)", (folder / "smaps_rollup").read_text(), re.M)
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(map(int, shares)) / 1024 + sum(family_megabytes(int(child)) for child in children)


def peak_megabytes(command: Command) -> float:
    peak = 0.0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            peak = max(peak, family_megabytes(process.pid))
            time.sleep(SECONDS_BETWEEN_SAMPLES)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, "", "")
    if not peak:
        raise SystemExit("this kernel's /proc does not list children or shared pages")
    return peak


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, ["x86-kernels", "x86-general", "gcn"])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Set", "File with the largest rise", "Stock", "OptSched")
    for name in options.sets:
        peaks = {
            unit.source.stem: [
                peak_megabytes(
                    [*tools.clang(plugin=on), *unit.flags, "-c", unit.source, "-o", os.devnull]
                )
                for on in (False, True)
            ]
            for unit in progress(units(tools, name), name)
        }
        file = max(peaks, key=lambda file: peaks[file][1] - peaks[file][0])
        row(name, file, *(f"{peak:.0f} MB" for peak in peaks[file]))
