"""What an earlier release offered must still be there, and what it stored must still open.

Builds that release from the repository's history, and asks it rather than a list.
"""

import json
import re
import subprocess
from dataclasses import replace

from bench.report import header, row
from bench.toolchain import ROOT, read_stats, run, scratch_folder

from .modes import require

KERNELS = ROOT / "test/Inputs/kernels.c"


def build_release(tools, release):
    commit = run(["git", "-C", ROOT, "rev-parse", "--short", f"{release}^{{commit}}"]).strip()
    folder = tools.corpus / f"release-{commit}"
    if not (folder / "source").exists():
        (folder / "source").mkdir(parents=True)
        run(["git", "-C", ROOT, "archive", commit, "-o", folder / "source.tar"])
        run(["tar", "-xf", folder / "source.tar", "-C", folder / "source"])
    compilers = ["-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_CXX_COMPILER=clang++-19"]
    run(
        [
            "cmake",
            "-S",
            folder / "source",
            "-B",
            folder,
            "-GNinja",
            "-DOPTSCHED_CUDA=OFF",
            *compilers,
        ]
    )
    run(["cmake", "--build", folder])
    return replace(tools, build=folder)


def fields(value, path=""):
    """The path to every field of a JSON value."""
    if isinstance(value, list):
        return {name for item in value for name in fields(item, path)}
    if isinstance(value, dict):
        return {path} | {name for key in value for name in fields(value[key], f"{path}.{key}")}
    return {path}


def command_options(tools):
    listing = run([tools.optsched, "--help"]).partition("Subcommands:")[2]
    return {
        f"{command} {option}"
        for command in re.findall(r"^  (\w+)", listing, re.M)
        for option in re.findall(r"(?<![\w-])--?[a-z][-a-z]*", run([tools.optsched, command, "-h"]))
    }


def plugin_options(tools):
    listing = run([tools.program("llc"), "-load", tools.plugin, "--help-hidden"])
    return set(re.findall(r"[-=](?:gcn-limit-occ|gcn-optsched|optsched)[-a-z]*", listing))


def key_settings(tools):
    """Each key with its default, each of its words, and the ends of its range."""
    pages = re.findall(r"--[-a-z]*keys", run([tools.optsched, "config", "-h"]))
    table = run([tools.optsched, "config", *pages])
    settings = [f"{name}=1" for name in re.findall(r"^- `(\w+)`", table, re.M)]
    for name, default, allowed in re.findall(r"^\| `(\w+)` \| (.*?) \| (.*?) \|", table, re.M):
        words = re.findall(r"\b[A-Z][A-Z_]+\b|-?\b\d+\b", allowed)
        settings += [f"{name}={word}" for word in {default.replace("unset", ""), *words}]
    return settings


def key_names(tools):
    return {setting.split("=")[0] for setting in key_settings(tools)}


def accepts(tools, setting):
    return (
        run(
            ["sh", "-c", '"$0" config --set "$1" >/dev/null 2>&1; echo $?', tools.optsched, setting]
        )
        == "0\n"
    )


def compile_into(tools, folder, *flags):
    folder.mkdir()
    keys = (
        "EFFORT=DEEP",
        "DEVICE=CPU",
        f"STATS_FILE={folder}/stats",
        f"DUMP_REGIONS={folder}/dumps",
    )
    run(
        [*tools.with_keys(*keys).clang(plugin=True), *flags, "-c", KERNELS, "-o", folder / "code.o"]
    )
    return folder


def check(tools, release):
    old = build_release(tools, release)
    header(f"Of release {release}", "Still work")

    def kept(title, then, now):
        require(then and then <= now, f"{title}: {sorted(then - now)} are gone")
        row(title, len(then))

    kept("Commands' options", command_options(old), command_options(tools))
    kept("The plugin's options", plugin_options(old), plugin_options(tools))
    # A key of ours may go with the thing that it controls, if the changelog names it.
    changelog = ROOT / "CHANGELOG.md"
    gone = key_names(old) - key_names(tools)
    announced = {name for name in gone if f"`{name}`" in changelog.read_text()}
    settings = {
        s for s in key_settings(old) if s.split("=")[0] not in announced and accepts(old, s)
    }
    kept("Values of keys", settings, {setting for setting in settings if accepts(tools, setting)})

    with scratch_folder() as scratch:
        cache = f"CACHE_DIR={scratch}/cache"
        then = compile_into(old.with_keys(cache), scratch / "then")
        now = compile_into(tools.with_keys(cache), scratch / "now")
        cold = compile_into(tools, scratch / "cold")
        require((now / "code.o").read_bytes() == (cold / "code.o").read_bytes(), "its cache misled")
        row("Its cache, which gives the object of an empty one", "Yes")

        for kind in ("function", "region"):
            kept(
                f"Fields of a {kind}'s stats",
                *(fields(read_stats(f / "stats", kind)) for f in (then, now)),
            )
        for title, *arguments in (
            ("Fields of `stats`, on its stats", "stats", "--json", then / "stats"),
            ("Fields of `solve`, on its dumps", "solve", "--json", "--device=CPU", then / "dumps"),
        ):
            kept(title, *(fields(json.loads(run([t.optsched, *arguments]))) for t in (old, tools)))
        run([tools.optsched, "report", then / "stats", "-o", scratch / "report.html"])

        presets = [path.parent for path in old.build.glob("source/configs/*/sched.ini")]
        for preset in presets:
            stats = scratch / f"{preset.name}.jsonl"
            asked = ["flags", "--lines", f"--cfg={preset}", f"--set=STATS_FILE={stats}"]
            stored = run([old.optsched, *asked]).replace(str(old.plugin), str(tools.plugin))
            command = [*tools.clang(plugin=False), *stored.splitlines(), "-c", KERNELS]
            told = subprocess.run(
                [*command, "-o", scratch / "o"], check=True, capture_output=True, text=True
            ).stderr
            # Stored flags leave out a key at its default, so a new default draws a warning.
            warned = re.findall(r"(\w+) '.*' is ignored, since the flags were stored", told)
            explained = [key for key in warned if f"`{key}" in changelog.read_text()]
            require(len(explained) == len(told.splitlines()), told)
            outcomes = {function["outcome"] for function in read_stats(stats, "function")}
            require("applied" in outcomes, f"its preset {preset.name} gives only {outcomes}")
        row("Presets, through flags that it printed", len(presets))
