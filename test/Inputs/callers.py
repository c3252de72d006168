"""Prints C in which callers keep values across a call to a leaf that is worth reordering."""

import random
import sys

ON_GPU = sys.argv[1] == "gpu"
POINTER = "__attribute__((address_space(1))) float *" if ON_GPU else "double *"
NUMBER = "float" if ON_GPU else "double"

for seed in range(8):
    pick = random.Random(seed).randrange
    count = 17 if ON_GPU else 4
    print(f"static __attribute__((noinline)) {NUMBER} leaf{seed}({POINTER}p) {{")
    for n in range(count):
        print(f"  {NUMBER} v{n} = p[{9 * n}];")
    for _ in range(3 * count + 12):
        target, left, right = (f"v{pick(count)}" for _ in range(3))
        if ON_GPU:
            print(f"  {target} = {left} * {right} + p[{pick(900)}];")
        else:
            other = (right, f"p[{pick(40)}]")[pick(2)]
            print(f"  {target} {'*+-'[pick(3)]}= {left} {'*+'[pick(2)]} {other};")
    print("  return", " + ".join(f"v{n}" for n in range(count)), ";\n}")

    kept = range((13, 42)[seed % 2] if ON_GPU else 12)
    print(f"{'__attribute__((amdgpu_kernel))' * ON_GPU} void caller{seed}({POINTER}p) {{")
    print(f"  p += {'__builtin_amdgcn_workitem_id_x()' if ON_GPU else 0};")
    print(f"  volatile {POINTER}q = p;")
    print(*(f"  {NUMBER} v{n} = q[{n}];" for n in kept), sep="\n")
    print(f"  {NUMBER} r = leaf{seed}(p);")
    print(*(f"  q[{n}] = v{n} * r;" for n in kept), "}", sep="\n")
