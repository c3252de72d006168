"""Prints copies of multiply() from the given file, under awkward symbol names."""

import json
import sys
from pathlib import Path

NAMES = [
    '../../up/"quoted"',
    "</script><img src=x onerror=\"document.title='taken'\">",
    "n" * 4000,
    "_ZN5space4GridIiE3runEv",
    "with space & \\ backslash",
    "naïve",
]

source = Path(sys.argv[1]).read_text().partition("void transform")[0]
for number, name in enumerate(NAMES):
    label = json.dumps(name, ensure_ascii=False)
    parameters = "unsigned long *restrict, const unsigned long *, const unsigned long *"
    print(f"void copy{number}({parameters}) __asm__({label});")
    print(source.replace("multiply", f"copy{number}"))
