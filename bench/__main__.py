"""Measure OptSched against stock LLVM. Each command prints a Markdown table."""

import argparse
import subprocess
import sys

from . import (
    ablation,
    alternatives,
    assembly,
    buildtime,
    calibrate,
    chart,
    corpus,
    cycles,
    loops,
    memory,
    model,
    optimum,
    plot,
    profile,
    refit,
    runtime,
    rust,
    scaling,
    spills,
    throughput,
    tune,
)
from .toolchain import Toolchain, add_toolchain_options, describe_failure

COMMANDS = (
    corpus,
    spills,
    alternatives,
    runtime,
    chart,
    assembly,
    rust,
    profile,
    tune,
    calibrate,
    refit,
    cycles,
    loops,
    optimum,
    ablation,
    model,
    throughput,
    buildtime,
    memory,
    scaling,
    plot,
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=summary,
            description=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        add_toolchain_options(command)
        module.add_options(command)
        command.set_defaults(run=module.main)
    options = parser.parse_args()
    try:
        options.run(Toolchain.from_options(options), options)
    except subprocess.CalledProcessError as error:
        sys.exit(describe_failure(error))


main()
