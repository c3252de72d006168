"""Compare code built with the plugin against stock. Each check prints a Markdown table."""

import argparse
import subprocess
import sys
from pathlib import Path

from bench.toolchain import ROOT, Toolchain, add_toolchain_options, describe_failure

from . import answers, csmith, gpu, objects, promise, stress

CHECKS = {
    "objects": objects,
    "answers": answers,
    "stress": stress,
    "csmith": csmith,
    "promise": promise,
    "gpu": gpu,
}

parser = argparse.ArgumentParser(prog="scripts/campaign", description=__doc__)
parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS)[:-1])
parser.add_argument("--quick", action="store_true", help="the slice that CI runs")
parser.add_argument("--module", metavar="TARGET:SEED", help="run only this module of promise")
parser.add_argument("--keep", type=Path, default=ROOT / "build/promise", help="for its files")
add_toolchain_options(parser)
options = parser.parse_args()
try:
    tools = Toolchain.from_options(options)
    if options.module:
        promise.check_module(tools, options.module, options.keep)
    else:
        for name in options.only:
            CHECKS[name].check(tools, options.quick)
except subprocess.CalledProcessError as error:
    sys.exit(describe_failure(error))
