"""On an NVIDIA GPU: every back end gives the CPU's objects, and NVIDIA's tools pass the kernel."""

import json
import os
import re

from bench.corpus import dump_regions, units
from bench.report import header, row
from bench.toolchain import run, scratch_folder

from .modes import require
from .objects import build, devices_in, differing

DEVICES = {
    "CUDA": ["DEVICE=CUDA"],
    "NVIDIA's OpenCL": ["DEVICE=OPENCL", "OPENCL_PLATFORM=NVIDIA"],
    "PoCL": ["DEVICE=OPENCL", "OPENCL_PLATFORM=Portable"],
}


def compare_objects(tools, every_file, scratch):
    header("Device", "Effort", "Objects identical to the CPU's", "Regions searched there")
    # On a CPU, one small file is all that WIDE has time for.
    small = [unit for unit in every_file if unit.name == "x86-kernels/blake3_portable"]
    for effort, files in (("FAST", every_file), ("WIDE", small), ("DEEP", every_file)):
        at_effort = tools.with_keys(f"EFFORT={effort}")
        expected = build(at_effort.with_keys("DEVICE=CPU"), files, scratch / effort)
        for name, keys in DEVICES.items():
            folder, stats = scratch / f"{effort} {name}", scratch / f"{effort} {name}.jsonl"
            objects = build(at_effort.with_keys(*keys, f"STATS_FILE={stats}"), files, folder)
            require(not differing(expected, objects), f"{name} gave other objects")
            kind = keys[0].partition("=")[2]
            counts = devices_in(stats)
            require(counts[kind] and not counts["CPU"], f"{name} did not do the work: {counts}")
            row(name, effort, len(objects), counts[kind])


def run_nvidia_tools(tools, scratch):
    regions = scratch / "regions"
    dump_regions(tools, ["rv64-kernels"], regions)
    # One recipe, on a few regions of several windows, keeps the instrumented runs short.
    sample = [path for path in sorted(regions.iterdir()) if path.stat().st_size > 25_000]
    solve = [tools.optsched, "solve", "--device=CUDA", "--effort=WIDE", "--set=TRIALS=NO"]
    solve += sorted(sample, key=lambda path: path.stat().st_size)[:2]
    header("Tool", "Result")
    for tool in ("memcheck", "racecheck"):
        text = run(["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", *solve])
        row(f"compute-sanitizer {tool}", text.splitlines()[-1].strip("= "))

    unit = units(tools, "rv64-kernels")[0]
    private = tools.with_keys("DEVICE=CUDA", "SERVER=PRIVATE")
    clang = [*private.clang(plugin=True), *unit.flags, "-c", unit.source, "-o", os.devnull]
    for name, command in (("optsched solve", solve), ("clang", clang)):
        text = run(["ncu", "--target-processes=all", "--section=LaunchStats", *command])
        launches = len(re.findall(r"optschedColony\(.*Context", text))
        require(launches, f"ncu saw no kernel in {name}:\n{text[-2000:]}")
        row(f"ncu on {name}", f"{launches} launches seen")


def check(tools, quick):
    findings = json.loads(run([tools.optsched, "doctor", "--json"]))["findings"]
    print(*(f["text"] for f in findings if "device" in f["id"]), sep="\n")
    tools = tools.with_keys("FALLBACK=ERROR")
    sets = ["x86-kernels"] if quick else ["x86-kernels", "a64-kernels", "rv64-kernels", "gcn"]
    with scratch_folder() as scratch:
        os.environ["OPTSCHED_RUNTIME_DIR"] = str(scratch)
        compare_objects(tools, units(tools, *sets), scratch)
        run([tools.optsched, "serve", "--stop"])
        run_nvidia_tools(tools, scratch)
