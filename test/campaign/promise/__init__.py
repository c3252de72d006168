"""By what LLVM prints, no function of a module gets worse, and no stat or remark is wrong."""

import os
import shlex
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from bench.report import header, parallel_map, row
from bench.toolchain import scratch_folder

from ..modes import require
from .configurations import EFFORTS, configure, plan, targets
from .judge import judge

COLUMNS = {
    "Functions judged": "judged",
    "Changed": "changed",
    "Worse": "worse",
    "Figures compared": "figures",
    "Functions misreported": "misreported",
}


def judge_in_scratch(tools, configuration):
    with scratch_folder() as folder:
        return judge(tools, configuration, folder)


def print_table(tools, results):
    """Returns the rows in which the plugin changed or reported nothing."""
    groups = defaultdict(list)
    for title in (lambda c: c.target, lambda c: f"EFFORT {c.effort}", lambda _: "All"):
        for configuration, verdict in results:
            groups[title(configuration)].append(verdict)
    header(f"Generated modules, LLVM {tools.llvm}", *COLUMNS)
    for title, verdicts in groups.items():
        row(title, *(sum(getattr(v, column) for v in verdicts) for column in COLUMNS.values()))
    return [title for title, of in groups.items() if not any(v.changed and v.figures for v in of)]


def print_failures(tools, results):
    """Returns a count for each kind."""
    rerun = ["scripts/campaign", f"--build={tools.build}", f"--llvm={tools.llvm}"]
    rerun += [f"--set={key}" for key in tools.keys[1:]]
    for configuration, verdict in results:
        if verdict.failures:
            settings = " ".join([configuration.effort, *configuration.machine.features])
            print(f"\n{configuration.target}, seed {configuration.seed}, {settings}")
            for failure in verdict.failures:
                print(f"  {failure.function}: {failure.kind}: {failure.detail}")
            print(f"  Rerun: {shlex.join([*rerun, '--module', configuration.name])}")
    return Counter(failure.kind for _, verdict in results for failure in verdict.failures)


def report(tools, results):
    """Exits if anything failed. Returns the rows that prove nothing."""
    kinds = print_failures(tools, results)
    idle = print_table(tools, results)
    require(not kinds, ", ".join(f"{kind} ({count})" for kind, count in kinds.most_common()))
    return idle


def check_module(tools, name, parent):
    """Judges the module TARGET:SEED, and keeps its files."""
    target, _, seed = name.partition(":")
    known = targets(tools.llvm)
    require(target in known and seed.isdigit(), f"expected TARGET:SEED, with a target of {known}")
    # A fresh folder, since a cache from an earlier run could hide a difference.
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{target}-{seed}-", dir=parent)).resolve()
    print(f"The files are in {folder}")
    configuration = configure(target, int(seed))
    report(tools, [(configuration, judge(tools, configuration, folder))])


def check(tools, quick):
    configurations = plan(tools.llvm, quick)
    work = partial(judge_in_scratch, tools)
    verdicts = parallel_map(work, configurations, os.cpu_count(), "promise")
    results = list(zip(configurations, verdicts, strict=True))
    if quick:
        # A target's only module may have nothing that FAST can gain.
        unchanged = [c.target for c, v in results if c.effort == "FAST" and not v.changed]
        deeper = [configure(target, EFFORTS.index("DEEP")) for target in unchanged]
        results += [(configuration, work(configuration)) for configuration in deeper]
    idle = report(tools, results)
    require(not idle, f"the plugin changed or reported nothing for {idle}")
