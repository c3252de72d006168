"""Compare code built with the plugin against stock. Each check prints a Markdown table."""

import argparse
import subprocess
import sys
from pathlib import Path

from bench.toolchain import ROOT, Toolchain, add_toolchain_options, describe_failure

from . import answers, gpu, libraries, objects, programs, promise, release, stress
from .targets import EMULATORS

CHECKS = {
    "objects": objects,
    "answers": answers,
    "stress": stress,
    "csmith": programs.CSMITH,
    "pressure": programs.PRESSURE,
    "hazards": programs.HAZARDS,
    "loops": programs.LOOPS,
    "limbs": programs.LIMBS,
    "promise": promise,
}
ON_REQUEST = {"libraries": libraries, "gpu": gpu}
EVERYTHING = CHECKS | ON_REQUEST

parser = argparse.ArgumentParser(prog="scripts/campaign", description=__doc__)
parser.add_argument("--only", nargs="+", choices=EVERYTHING, default=list(CHECKS))
parser.add_argument("--quick", action="store_true", help="the slice that CI runs")
parser.add_argument("--seed", type=int, default=1, help="the first, for generated programs")
parser.add_argument("--count", type=int, help="of their programs, for each target")
parser.add_argument("--targets", nargs="+", choices=EMULATORS, default=list(EMULATORS))
parser.add_argument("--module", metavar="TARGET:SEED", help="run only this module of promise")
parser.add_argument("--keep", type=Path, default=ROOT / "build/promise", help="for its files")
parser.add_argument("--release", metavar="COMMIT", help="check only against this earlier release")
add_toolchain_options(parser)
options = parser.parse_args()
try:
    tools = Toolchain.from_options(options)
    if options.module:
        promise.check_module(tools, options.module, options.keep)
    elif options.release:
        release.check(tools, options.release)
    else:
        for name in options.only:
            has_seeds = isinstance(EVERYTHING[name], programs.Generator)
            seeds = (options.seed, options.count, options.targets) if has_seeds else ()
            EVERYTHING[name].check(tools, options.quick, *seeds)
except subprocess.CalledProcessError as error:
    sys.exit(describe_failure(error))
