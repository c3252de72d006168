"""Compare code built with the plugin against stock. Each check prints a Markdown table."""

import argparse
import subprocess
import sys

from bench.toolchain import Toolchain, add_toolchain_options, describe_failure

from . import answers, csmith, gpu, objects, stress

CHECKS = {"objects": objects, "answers": answers, "stress": stress, "csmith": csmith, "gpu": gpu}

parser = argparse.ArgumentParser(prog="scripts/campaign", description=__doc__)
parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS)[:-1])
parser.add_argument("--quick", action="store_true", help="the slice that CI runs")
add_toolchain_options(parser)
options = parser.parse_args()
try:
    for name in options.only:
        CHECKS[name].check(Toolchain.from_options(options), options.quick)
except subprocess.CalledProcessError as error:
    sys.exit(describe_failure(error))
