"""Holds one module's functions, stats and remarks against what LLVM printed."""

import math
import subprocess
from dataclasses import dataclass, field

from bench.toolchain import describe_failure

from .builds import Builder
from .modules import UNKNOWN, generate
from .probes import lost_waves

# Each figure's name in the stats, and in a remark.
FIGURES = {"spills": "Spills", "weighted_spills": "WeightedSpills", "occupancy": "Occupancy"}


@dataclass(frozen=True)
class Failure:
    function: str
    kind: str
    detail: str


@dataclass
class Verdict:
    judged: int = 0
    changed: int = 0
    worse: int = 0
    figures: int = 0
    misreported: int = 0
    failures: list[Failure] = field(default_factory=list)


def same(first, second):
    """The allocator's remark has seven digits."""
    return math.isclose(first, second, rel_tol=1e-5)


class Judge:
    def __init__(self, tools, configuration, folder):
        self.tools, self.configuration = tools, configuration
        self.functions, units = generate(configuration)
        builder = Builder(tools, configuration, units, folder)
        # The third build repeats searches of the second.
        cache = f"CACHE_DIR={folder}/cache"
        self.stock = builder.build("stock", plugin=False)
        self.ours = builder.build("ours", cache)
        self.builds = [self.ours, self.stock]
        roots = {name for name, function in self.functions.items() if function.root}
        if any(self.baseline(name) is None for name in roots):
            self.builds.append(builder.build_only("callees", self.functions.keys() - roots, cache))

    def dependencies(self, name):
        """The other functions whose code may affect this one's code or figures."""
        gpu = self.configuration.machine.is_gpu
        if not gpu and not self.configuration.ipra:
            return set()
        found, pending = set(), [name]
        while pending:
            callees = set(self.functions[pending.pop()].callees)
            if UNKNOWN in callees and gpu:
                # LLVM charges for the largest function of the module that is not a kernel.
                callees = {other.name for other in self.functions.values() if not other.root}
            pending += callees - found - {UNKNOWN}
            found |= callees
        return found & self.ours.printed.keys() - {name}

    def agrees_on_dependencies(self, build, name):
        ours = self.ours.printed
        return all(build.printed[o].code == ours[o].code for o in self.dependencies(name))

    def baseline(self, name):
        """This function in LLVM's order amid the plugin's code, if some build has that."""
        for build in self.builds:
            if not build.reordered(name) and self.agrees_on_dependencies(build, name):
                return build.printed[name]
        return None

    def may_spill_more(self, name):
        """Only for time that it gains itself, and never for a callee's."""
        if not self.configuration.judges_by_time or not self.ours.reordered(name):
            return False
        stats = self.ours.stats[name]
        return stats.get("cycles_after", math.inf) < stats.get("cycles_before", 0)

    def losses(self, name):
        if self.may_spill_more(name):
            return
        stock, ours = self.stock.printed[name], self.ours.printed[name]
        if ours.spills > stock.spills:
            yield "more spills", f"{stock.spills} -> {ours.spills}"
        before, after = stock.weighted_spills, ours.weighted_spills
        if after > before and not same(before, after):
            yield "higher spill cost", f"{before:g} -> {after:g}"
        if stock.occupancy is None:
            return
        machine, bounds = self.configuration.machine, self.functions[name].bounds
        if ours.occupancy < stock.occupancy:
            yield "lower occupancy", f"{stock.occupancy} -> {ours.occupancy}"
        elif loss := lost_waves(self.tools, machine, bounds, stock, ours):
            yield "fewer waves at an allowed size", loss

    def claims(self, name):
        """Yields each figure that both gave: its name, the plugin's value, and LLVM's."""
        stats, remark = self.ours.stats.get(name, {}), self.ours.remarks.get(name, {})
        for when, printed in (("before", self.baseline(name)), ("after", self.ours.printed[name])):
            for figure, title in FIGURES.items():
                truth = getattr(printed, figure) if printed else None
                for source, record, key in (
                    ("stat", stats, f"{figure}_{when}"),
                    ("remark", remark, title + when.title()),
                ):
                    if truth is not None and key in record:
                        yield f"{source} {key}", float(record[key]), truth

    def omissions(self, name):
        """Silence must not pass for agreement."""
        ours = self.ours
        if ours.reordered(name):
            if "spills_after" in ours.stats[name] and name not in ours.remarks:
                yield "no remark", "the stats say that it was reordered"
        elif ours.printed[name].code != self.stock.printed[name].code and (
            self.agrees_on_dependencies(self.stock, name)
        ):
            yield "unreported change", "neither it nor a callee was reordered"

    def verdict(self):
        verdict = Verdict()
        for name in sorted(self.stock.printed.keys() ^ self.ours.printed.keys()):
            verdict.failures.append(Failure(name, "missing function", "only one build has it"))
        if verdict.failures:
            return verdict
        for name, stock in self.stock.printed.items():
            losses, claims = list(self.losses(name)), list(self.claims(name))
            errors = [
                (f"wrong {key}", f"{claimed:g}, but LLVM printed {truth:g}")
                for key, claimed, truth in claims
                if not same(claimed, truth)
            ]
            errors += self.omissions(name)
            verdict.judged += 1
            verdict.changed += self.ours.printed[name].code != stock.code
            verdict.worse += bool(losses)
            verdict.figures += len(claims)
            verdict.misreported += bool(errors)
            verdict.failures += [Failure(name, *failure) for failure in losses + errors]
        return verdict


def judge(tools, configuration, folder):
    try:
        return Judge(tools, configuration, folder).verdict()
    except subprocess.CalledProcessError as error:
        return Verdict(failures=[Failure("all", "failed compile", describe_failure(error))])
    except subprocess.TimeoutExpired as error:
        return Verdict(failures=[Failure("all", "failed compile", str(error))])
