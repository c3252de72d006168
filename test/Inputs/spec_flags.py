"""Prints the command that a SPEC config gives one step of one benchmark's build.

Usage: spec_flags.py CONFIG BENCHMARK TUNING C|CXX|F|LINK [MACRO=VALUE...]
It follows SPEC's manual as far as our config needs. LINK is flang's, for C mixed with Fortran.
"""

import re
import sys
from pathlib import Path

path, benchmark, tuning, step, *defined = sys.argv[1:]
macros = dict(macro.split("=", 1) for macro in defined)
suites = {"default", benchmark, *(["intspeed", "fpspeed"] if benchmark.endswith("_s") else [])}
variables: dict[str, str] = {}
is_read = applies = True
for written in Path(path).read_text().splitlines():
    if test := re.fullmatch(r"%if(n?)def %\{(\w+)\}", written):
        is_read = (test[2] in macros) != bool(test[1])
    elif written in ("%else", "%endif"):
        is_read = written == "%endif" or not is_read
    elif is_read and not written.startswith("#"):
        line = re.sub(r"%\{(\w+)\}", lambda use: macros[use[1]], written)
        if macro := re.fullmatch(r"%\s*define (\w+) (.*)", line):
            macros[macro[1]] = macro[2]
        elif section := re.fullmatch(r"([\w.,]+)(?:=(\w+))?:", line):
            applies = bool(suites & set(section[1].split(","))) and section[2] in (None, tuning)
        elif applies and (variable := re.fullmatch(r"\s*(\w+)\s*= (.*)", line)):
            variables[variable[1]] = variable[2]

names = ["OPTIMIZE", "EXTRA_OPTIMIZE", "PORTABILITY"]
if step == "LINK":
    names = ["FC", *names, "COPTIMIZE", "FOPTIMIZE", "CPORTABILITY", "FPORTABILITY", "EXTRA_FLIBS"]
else:
    own = [
        f"{step}OPTIMIZE",
        f"{step}PORTABILITY",
        f"EXTRA_{step}PORTABILITY",
        f"EXTRA_{step}FLAGS",
    ]
    names = [{"C": "CC", "CXX": "CXX", "F": "FC"}[step], *names, "EXTRA_PORTABILITY", *own]
print(*(variables.get(name, "") for name in names))
