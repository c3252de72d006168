"""Writes C++ programs of multi-word arithmetic. Prelude.h has their driver."""

import random
from pathlib import Path

PRELUDE = Path(__file__).with_name("Prelude.h")

KERNELS = 2
SPELLINGS = ("WIDE", "WIDE", "COMPARISONS", "OVERFLOWS", "BUILTINS")
# Each works on the limbs of T from {at} on. C is a carry, and H a product's high word.
STEPS = (
    "C = 0; EACH(I, {n}) T[{at} + I] = add(T[{at} + I], {x}[I], &C); T[{at} + {n}] += C;",
    "EACH(I, {n}) T[{at} + I] = add({x}[I], {y}[I], &C);",
    "C = 0; EACH(I, {n}) T[{at} + I] = subtract(T[{at} + I], {x}[I], &C); T[{at} + {n}] -= C;",
    "F = {x}[{k}]; H = 0; EACH(I, {n}) T[{at} + I] = multiplyAdd({y}[I], F, T[{at} + I], &H);"
    " T[{at} + {n}] = add(T[{at} + {n}], H, &C);",
    "EACH(J, {m}) {{ H = 0; EACH(I, {n}) T[I + J] = multiplyAdd({x}[I], {y}[J], T[I + J], &H);"
    " T[{n} + J] = H; }}",
    "EACH(J, {m}) EACH(I, {n}) {{ const Wide P = (Wide){x}[I] * {y}[J]; C = 0;"
    " T[I + J] = add(T[I + J], P, &C); T[I + J + 1] = add(T[I + J + 1], P >> LIMB_BITS, &C);"
    " T[I + J + 2] += C; }}",
    "F = {x}[{k}]; H = 0; EACH(I, {n}) R[I] = multiplyAdd({y}[I], F, R[I], &H); T[{at}] ^= H;",
    "C = 0; EACH(I, {n}) subtract(T[I], Modulus[I], &C); F = -C; C = 0;"
    " EACH(I, {n}) T[I] = add(T[I], {x}[I] & F, &C);",
    "EACH(I, {n}) T[{at} + I] = T[{at} + I] >> {shift} | T[{at} + I + 1] << (LIMB_BITS - {shift});",
    "R[{k}] = T[{at}] ^ C;",
)
# Signed limbs of half a word. Alias points into Small, so a load must not stand in for a later one.
NARROW_STEPS = (
    "EACH(J, 4) EACH(I, {n}) T[I + J] += (long long)Small[I] * (19 * Small[{at} + J]);",
    "EACH(J, 4) {{ EACH(I, {n}) T[I + J] += (long long)Small[I] * (Small[J] + Small[{k}]);"
    " Alias[{at}] = (int)T[J] / 32; }}",
    "EACH(I, 5) R[I] += (long long)(2 * Small[I]) * (long long)(Small[{k}] - Small[I + 1]);",
)
LOOPS = (
    "for (long I = 0; I < Size; ++I) R[I] = add(A[I], B[I], &C);",
    "for (long I = 0; I < Size; ++I) R[I] = subtract(A[I], B[I], &C);",
    "for (long I = 0; I < Size; ++I) R[I] = multiplyAdd(A[I], F, R[I], &H);",
)


def step(dice, steps):
    if dice.random() < 0.12:
        return f"#pragma unroll {dice.choice([1, 2, 4])}\n{dice.choice(LOOPS)}"
    x, y = dice.choices(["A", "A", "B", "B", "T", "Modulus"], k=2)
    sizes = {"n": dice.randint(2, 6), "m": dice.randint(2, 3), "shift": dice.randint(1, 31)}
    return dice.choice(steps).format(x=x, y=y, at=dice.randrange(3), k=dice.randrange(6), **sizes)


def kernel(dice, name):
    restrict = dice.choice(["", "__restrict"])
    steps = NARROW_STEPS if dice.random() < 0.15 else STEPS + NARROW_STEPS[:1]
    lines = [
        f"KERNEL void {name}(Limb *{restrict} R, const Limb *A, const Limb *B, long Size) {{",
        f"Limb T[10] = {{}}, C = 0, H = 0, F = B[0]; EACH(I, {dice.randrange(7)}) T[I] = A[I];",
        *(step(dice, steps) for _ in range(dice.randint(1, 4))),
        "EACH(I, 10) R[6 + I] = T[I]; R[0] += C + H; }",
    ]
    return "\n".join(lines), f"drive({name}, {str(bool(restrict)).lower()});"


def program(seed):
    dice = random.Random(seed)
    macros = [dice.choice(SPELLINGS), dice.choice(["WITH_ADX", "WITH_ADX", "WITHOUT_ADX"])]
    kernels, calls = zip(*(kernel(dice, f"k{number}") for number in range(KERNELS)), strict=True)
    head = [*(f"#define {name}" for name in macros), f'#include "{PRELUDE}"']
    return "\n".join([*head, *kernels, "int main() {", *calls, "}", ""])
