"""Finds the compilers and the plugin, and runs them."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]
Record = dict[str, Any]


def add_toolchain_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="holds bin and lib")
    parser.add_argument("--llvm", type=int, default=19, help="LLVM's major version")
    parser.add_argument("--corpus", type=Path, help="where the compiled corpus is kept")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")


@dataclass(frozen=True)
class Toolchain:
    build: Path
    llvm: int
    corpus: Path
    keys: tuple[str, ...]
    llc_flags: tuple[str, ...] = ()

    @staticmethod
    def from_options(options: argparse.Namespace) -> "Toolchain":
        build = options.build.resolve()
        corpus = (options.corpus or ROOT / "build/corpus").resolve()
        return Toolchain(build, options.llvm, corpus, ("CACHE_DIR=NONE", *options.set))

    def with_keys(self, *keys: str) -> "Toolchain":
        return replace(self, keys=(*self.keys, *keys))

    def with_llc_flags(self, *flags: str) -> "Toolchain":
        return replace(self, llc_flags=flags)

    def program(self, name: str) -> str:
        found = shutil.which(f"{name}-{self.llvm}") or shutil.which(name)
        return found or sys.exit(f"{name}-{self.llvm} is not installed")

    @property
    def plugin(self) -> Path:
        versioned = self.build / f"lib/OptSched-{self.llvm}.so"
        return versioned if versioned.exists() else self.build / "lib/OptSched.so"

    @property
    def optsched(self) -> Path:
        return self.build / "bin/optsched"

    def llc(self, *, plugin: bool) -> list[str]:
        command = [self.program("llc"), "-O3", "-relocation-model=pic", *self.llc_flags]
        if plugin:
            command += ["-load", str(self.plugin), "-misched=optsched"]
            command += [f"-optsched-set={key}" for key in self.keys]
        return command

    def clang(self, *, plugin: bool) -> list[str]:
        command = [self.program("clang"), "-O3", "-w"]
        if plugin:
            command.append(f"-fplugin={self.plugin}")
            # For HIP, a plain -mllvm would also go to lld, which has not loaded the plugin.
            for option in ("-misched=optsched", *(f"-optsched-set={key}" for key in self.keys)):
                command += ["-Xclang", "-mllvm", "-Xclang", option]
        return command

    def solve(self, *arguments: str | Path) -> Record:
        keys = [f"--set={key}" for key in self.keys]
        report: Record = json.loads(run([self.optsched, "solve", "--json", *keys, *arguments]))
        return report


def run(command: Command, timeout: float | None = None) -> str:
    """Returns the output. A crash raises, since a crashed compiler emits zero spills."""
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", check=True, timeout=timeout
    )
    if "optsched: warning" in done.stderr:
        raise subprocess.CalledProcessError(0, command, done.stdout, done.stderr)
    return done.stdout


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def run_measured(command: Command) -> Usage:
    """CPU time includes the command's children. Memory is the highest peak of any one process."""
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, "", "")
    return Usage(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def describe_failure(error: subprocess.CalledProcessError) -> str:
    return f"{shlex.join(map(str, error.cmd))}\n{error.stderr[:2000]}status {error.returncode}"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="optsched-") as name:
        yield Path(name)


def stats_keys(path: Path) -> tuple[str, str]:
    """For a compile that is timed: its stats cause no work of their own."""
    return f"STATS_FILE={path}", "MEASURE_FOR_STATS=NO"


def read_stats(path: Path, kind: str) -> list[Record]:
    records = map(json.loads, path.read_text().splitlines())
    return [record for record in records if record["type"] == kind]


def spills_of_changed(functions: list[Record]) -> str:
    changed = [function for function in functions if function["outcome"] == "applied"]
    totals = (sum(each[f"spills_{when}"] for each in changed) for when in ("before", "after"))
    return " to ".join(map(str, totals))
