"""Real libraries, built by their own build systems at DEEP, must pass their own tests.

Needs `scripts/install-packages libraries`.
"""

import os
import shlex

from bench.packages import DEBIAN_12, DEBIAN_13, unpack_source
from bench.report import header, row
from bench.toolchain import read_stats, run, scratch_folder, spills_of_changed

from .modes import require

MAKE = f"make -j{os.cpu_count()}"
# valgrind takes the secrets for undefined, and reports any branch or address that depends on them.
CONSTANT_TIME = "libtool --mode=execute valgrind --error-exitcode=1 ./ctime_tests"
LIBRARIES = {
    "xxhash": ("Make", f"{MAKE} check"),
    "libsodium": (
        "Autotools",
        f"autoreconf -i && ./configure --disable-static && {MAKE} && {MAKE} check",
    ),
    "libsecp256k1": (
        "Autotools",
        "autoreconf -i && ./configure --with-asm=no --with-valgrind=yes --enable-module-recovery"
        " --disable-benchmark --disable-exhaustive-tests"
        f" && {MAKE} && SECP256K1_TEST_ITERS=8 {MAKE} check && ./{CONSTANT_TIME}",
    ),
}


def check(tools, quick):
    header("Library", "Build system", "Functions", "Changed", "Their spills", "Its own tests")
    for package, (system, script) in LIBRARIES.items():
        with scratch_folder() as folder:
            source, stats = folder / "source", folder / "stats.jsonl"
            # Before 0.3.1, clang makes branches of its conditional moves, with or without us.
            release = DEBIAN_13 if package == "libsecp256k1" else DEBIAN_12
            unpack_source(tools, package, source, release)
            keys = tools.with_keys("EFFORT=FAST" if quick else "EFFORT=DEEP", f"STATS_FILE={stats}")
            # libtool would drop or merge flags. valgrind 3.19 cannot read DWARF 5.
            compiler = folder / "cc"
            command = shlex.join(keys.clang(plugin=True))
            compiler.write_text(f'#!/bin/sh\nexec {command} "$@" -fdebug-default-version=4\n')
            compiler.chmod(0o755)
            run(["env", "-C", source, f"CC={compiler}", "CFLAGS=-O3", "sh", "-c", script])
            functions = read_stats(stats, "function")
            faulty = ("check-failed", "internal-error", "trial-failed")
            require(not [f for f in functions if f["outcome"] in faulty], f"a fault in {package}")
            changed = sum(function["outcome"] == "applied" for function in functions)
            require(changed, f"nothing changed in {package}")
            passed = "Pass, also for constant time" if CONSTANT_TIME in script else "Pass"
            row(package, system, len(functions), changed, spills_of_changed(functions), passed)
