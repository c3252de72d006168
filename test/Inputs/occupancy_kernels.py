"""Prints kernels that use chosen amounts of each resource that limits occupancy."""

import sys


def kernel(name, clobbers, lds=0, group=256, attributes=""):
    operand = ""
    if lds:
        print(f"@{name}.lds = addrspace(3) global [{lds} x i8] poison")
        operand = f"ptr addrspace(3) @{name}.lds"
    constraints = ",".join(["s"] * bool(lds) + [f"~{{{register}}}" for register in clobbers])
    print(f'define amdgpu_kernel void @{name}() "amdgpu-flat-work-group-size"="1,{group}"')
    print(f'{attributes} {{ call void asm sideeffect "", "{constraints}"({operand}) ret void }}')


for count in (24, 25, 32, 33, 41, 48, 49, 64, 65, 72, 73, 84, 85, 96, 97, 128, 129, 169, 256):
    kernel(f"vgprs{count}", [f"v{count - 1}"])
for count in (40, 74, 75, 76, 77, 82, 83, 84, 85, 94, 95, 96, 97):
    kernel(f"sgprs{count}", [f"s{count - 1}", "vcc"])
for size in (2048, 8192, 10000, 16384, 33000):
    for group in (64, 256, 1024):
        kernel(f"lds{size}_{group}", ["v0"], size, group)
for least in (1, 2):
    kernel(f"capped{least}", ["v0"], attributes=f'"amdgpu-waves-per-eu"="{least},3"')
if sys.argv[1] in ("gfx908", "gfx90a", "gfx942", "gfx950"):
    for vgprs, agprs in ((1, 64), (33, 29), (61, 65), (128, 129)):
        kernel(f"agprs{vgprs}_{agprs}", [f"v{vgprs - 1}", f"a{agprs - 1}"])
