"""Prints a recipe of the manual: recipe.py PAGE HEADING LANGUAGE [STEP].

That is the first block in that language under that heading. With STEP, the block is a workflow,
and only the commands of the step of that name are printed.
"""

import re
import sys
import textwrap
from pathlib import Path


def find(pattern, text):
    found = re.search(pattern, text, re.MULTILINE)
    if not found:
        sys.exit(f"nothing matches {pattern}")
    return found["text"]


page, heading, language, *step = sys.argv[1:]
section = find(rf"^## {re.escape(heading)}\n(?P<text>((?!## ).*\n)*)", Path(page).read_text())
block = find(rf"^```{language}\n(?P<text>(.*\n)*?)```", section)
if step:
    name = re.escape(step[0])
    block = find(rf"^( *)- name: {name}\n\1  run: (\|\n)?(?P<text>.*\n(\1    .*\n)*)", block)
print(textwrap.dedent(block), end="")
