"""Writes C++ programs that keep more values alive than there are registers, and print a checksum.

Each function mixes a few of the features in statements.py, in large blocks, loops and branches.
"""

import random
from pathlib import Path

from .statements import BARRIERS, BASIC, FEATURES

PRELUDE = Path(__file__).with_name("Prelude.h")

# For each kind of variable: its type, its first value, and what it adds to the output.
KINDS = {
    "w": ("Word", "In[{n}]", "Out[{n}] += {name};"),
    "l": ("Long", "load<Long>(In + {n})", "store(Out + 64 + 2 * {n}, {name});"),
    "f": ("float", "float(In[{n}] & 1023) / 9", "store(Out + 128 + {n}, {name});"),
    "d": ("double", "double(In[{n}] & 1023) / 11", "store(Out + 192 + 2 * {n}, {name});"),
    "x": (
        "Extended",
        "Extended(In[{n}] & 1023) / 13",
        "store(Out + 288 + 2 * {n}, double({name}));",
    ),
    "v": ("Vector", "load<Vector>(In + {n})", "store(Out + 384 + 16 * {n}, {name});"),
}


class Function:
    def __init__(self, dice):
        self.dice = dice
        self.features = dice.sample(sorted(FEATURES), dice.randint(1, 4))
        self.lanes = dice.choice([4, 4, 8, 16])
        self.counts = {kind: dice.randint(5, 36) for kind in KINDS} | {"x": dice.randint(3, 9)}
        self.used = set()

    def __getitem__(self, field):
        """Fills in one place of a template."""
        if field in KINDS:
            variable = (field, self.dice.randrange(self.counts[field]))
            self.used.add(variable)
            return "{}{}".format(*variable)
        if field == "lanes":
            return ", ".join(map(str, self.dice.sample(range(2 * self.lanes), self.lanes)))
        return self.dice.randint(*{"cell": (0, 24), "k": (1, 2000), "r": (1, 31)}[field])

    def statement(self):
        weights = [1 if name in BARRIERS else 12 for name in self.features]
        groups = [BASIC, *(FEATURES[name] for name in self.features)]
        template = self.dice.choice(self.dice.choices(groups, [8, *weights])[0])
        return template.format_map(self)

    def block(self, size):
        lines = [self.statement() for _ in range(size)]
        shape = self.dice.choice(["plain", "plain", "loop", "loop", "branch"])
        if shape == "loop":
            return ["#pragma nounroll", "for (Word I = 0; I < Turns; ++I) {", *lines, "}"]
        if shape == "branch":
            half = len(lines) // 2
            return [f"if ({self['w']} & 8) {{", *lines[:half], "} else {", *lines[half:], "}"]
        return lines

    def many_accesses(self):
        """Enough for exact memory dependences."""
        order = self.dice.sample(range(1000), 400)
        return [
            f"Out[{at}] += In[{at}] ^ {self['w']}; {self['w']} += Out[{self['k']} % 1000];"
            for at in order
        ]

    def text(self, name):
        body = []
        for _ in range(self.dice.randint(1, 3)):
            body += self.block(self.dice.randint(10, 50))
        if self.dice.random() < 0.03:
            body += self.many_accesses()
        first, last = [], []
        for kind, number in sorted(self.used):
            type_name, value, result = KINDS[kind]
            first.append(f"{type_name} {kind}{number} = {value.format(n=number)};")
            last.append(result.format(n=number, name=f"{kind}{number}"))
        lines = [
            f"void {name}(Word *First, Word *Second, const Word *__restrict In,",
            "    Word *__restrict Out, Word Turns) {",
            *(["#pragma STDC FENV_ACCESS ON"] * ("strict floating point" in self.features)),
            f"using Vector = Words{self.lanes};",
            "Word Local[8] = {};",
            *first,
            *body,
            *last,
            "}",
        ]
        return "\n".join(lines)


def program(seed):
    dice = random.Random(seed)
    names = [f"kernel{number}" for number in range(dice.randint(1, 2))]
    functions = [Function(dice).text(name) for name in names]
    calls = " ".join(f"drive({name});" for name in names)
    main = f'int main() {{ {calls} printf("%llx\\n", Checksum); }}'
    return "\n".join([f'#include "{PRELUDE}"', *functions, main, ""])
