"""Runs each shell block of the given pages in the working folder, one after another.

A comment above a block may say `not run: REASON`, or `needs: FEATURE`, which $FEATURES must hold.
Only time budgets are changed.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"(?:<!-- (not run|needs): (.*) -->\n)?```sh\n((?:.*\n)*?)```")

count = 0
for page in sys.argv[1:]:
    for condition, what, script in BLOCK.findall(Path(page).read_text()):
        if condition and not (condition == "needs" and what in os.environ["FEATURES"].split()):
            continue
        hurried = re.sub(
            r"optsched (tune|compare)", r"\g<0> --budget 0", re.sub(r" --budget \d+", "", script)
        )
        subprocess.run(["bash", "-exc", hurried], check=True)
        count += 1
print(f"{count} blocks ran")
