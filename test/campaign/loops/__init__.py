"""Writes C++ programs of counted loops, whose turns may overlap. Prelude.h has their driver."""

import random
from pathlib import Path

PRELUDE = Path(__file__).with_name("Prelude.h")

KERNELS = 6
INTEGERS = ("unsigned char", "unsigned short", "unsigned", "unsigned", "unsigned long long")
FLOATS = ("float", "float", "double")
COUNTERS = ("int", "unsigned", "long", "unsigned long")
ANY_STEPS = ("{a} + {b}", "{a} - {b}", "{a} < {b} ? {a} : {c}", "{a} + Scale")
FLOAT_STEPS = ("{a} * {b}", "{a} * Scale + {b}", "{a} * T(0.37) - {b}", "-{a}")
INTEGER_STEPS = (
    "1U * {a} * {b}",
    "1U * {a} * Scale + {b}",
    "{a} ^ {b} >> 3",
    "{a} / 7",
    "1ULL * {a} * {b} >> 4 * sizeof(T)",
    "{a} + ({b} + {c} < {c})",
    "Table[{a} & 7]",
)
PRAGMAS = ("", "unroll(disable)", "unroll(disable) vectorize(disable) interleave(disable)")
ARRAYS = ("Out", "Both", "In")


def turn(dice, steps, element):
    """Values may be carried for one, two or three turns."""
    values, lines = ["C0", "C1", "C2"][: dice.randrange(4)], []
    for number in range(dice.choice([4, 8, 14, 30])):
        kind = dice.random()
        if number < 2 or kind < 0.2:
            value = element(dice.choice(["In", "In", "Both"]))
        elif kind < 0.3:
            lines.append(f"{element(dice.choice(['Out', 'Both']))} = {dice.choice(values)};")
            continue
        else:
            value = dice.choice(steps).format(
                a=values[-1], b=dice.choice(values), c=dice.choice(values)
            )
        lines.append(f"const T V{number} = {value};")
        values.append(f"V{number}")
    if dice.random() < 0.85:
        lines.append(f"{element('Out')} = {values[-1]};")
    carries = ("", "", "C0 += {};", "C2 = C1, C1 = C0, C0 = {};", "C1 = C0, C0 = C2, C2 = C1 + {};")
    return [*lines, dice.choice(carries).format(values[-1])]


def kernel(dice, name):
    kind = dice.choice(INTEGERS + FLOATS)
    steps = ANY_STEPS + (FLOAT_STEPS if kind in FLOATS else INTEGER_STEPS)
    shared = dice.choice([1, 1, 1, 2, 3, 4])
    strides = {array: dice.choice([shared] * 5 + [1, 2]) for array in ARRAYS}
    extra = dice.choice([0, 0, 0, 1, 3])
    restrict = dice.choice(["", "", "__restrict"])
    counter = dice.choice(COUNTERS)
    bumps = ", ".join(f"{array} += {stride}" for array, stride in strides.items())
    heads = (
        (f"for ({counter} I = 0; I < N; ++I)", "I"),
        (f"for ({counter} I = N; I-- != 0;)", "I"),
        (f"for (; N; --N, {bumps})", "0"),
    )
    head, index = dice.choice(heads)

    def element(array):
        return f"{array}[{index} * {strides[array]} + {dice.randrange(strides[array] + extra)}]"

    pragma = dice.choice(PRAGMAS)
    loop = [f"#pragma clang loop {pragma}" if pragma else "", head + " {"]
    loop += [*turn(dice, steps, element), "}"]
    if index == "I" and dice.random() < 0.2:
        loop = ["#pragma nounroll", "for (int Row = 0; Row < 2 + N % 2; ++Row) {", *loop, "}"]
    pointers = f"T *{restrict} Out, T *{restrict} Both, const T *{restrict} In"
    return [
        f"namespace {name} {{ using T = {kind};",
        "const T Table[] = {3, 1, 4, 15, 9, 2, 6, 5};",
        f"[[gnu::noinline]] T loop({pointers}, {counter} N, T Scale) {{",
        "T C0 = 1, C1 = Scale, C2 = 3;",
        *loop,
        f"return {dice.choice(['0', 'C0', 'C1', 'C0 + C2'])}; }} }}",
    ], "drive({}::loop, {{{{{}, {}, {}}}, {}, {}}});".format(
        name, *strides.values(), extra, str(not restrict).lower()
    )


def program(seed):
    dice = random.Random(seed)
    kernels, calls = zip(*(kernel(dice, f"k{number}") for number in range(KERNELS)), strict=True)
    lines = [line for own in kernels for line in own]
    return "\n".join([f'#include "{PRELUDE}"', *lines, "int main() {", *calls, "}", ""])
