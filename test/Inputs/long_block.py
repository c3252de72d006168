"""Prints MIR for one block of about the given number of instructions."""

import sys

count = int(sys.argv[1])
print("---\nname: chain\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    %0:gr64 = MOV64ri 1")
for number in range(count):
    print(f"    %{number + 1}:gr64 = LEA64r %{number}, 1, $noreg, 3, $noreg")
print(f"    $rax = COPY %{count}\n    RET 0, $rax\n...")
