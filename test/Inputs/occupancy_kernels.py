"""Prints kernels that use chosen amounts of each resource that limits occupancy."""

import sys


def kernel(name, clobbers, lds=0, group="1,256", attributes=""):
    operand = ""
    if lds:
        print(f"@{name}.lds = addrspace(3) global [{lds} x i8] poison")
        operand = f"ptr addrspace(3) @{name}.lds"
    constraints = ",".join(["s"] * bool(lds) + [f"~{{{register}}}" for register in clobbers])
    print(f'define amdgpu_kernel void @{name}() "amdgpu-flat-work-group-size"="{group}"')
    print(f'{attributes} {{ call void asm sideeffect "", "{constraints}"({operand}) ret void }}')


for count in (24, 25, 32, 33, 41, 48, 49, 64, 65, 72, 73, 84, 85, 96, 97, 128, 129, 169, 256):
    kernel(f"vgprs{count}", [f"v{count - 1}"])
for count in (40, 74, 75, 76, 77, 82, 83, 84, 85, 94, 95, 96, 97):
    kernel(f"sgprs{count}", [f"s{count - 1}", "vcc"])
for count in (78, 79, 80, 81, 88, 89):
    kernel(f"bare{count}", [f"s{count - 1}"])
for size in (0, 2048, 8192, 10000, 16384, 33000):
    for group in ("1,64", "1,256", "1,1024", "128,512", "192,192", "320,768", "1024,1024"):
        kernel(f"lds{size}_{group.replace(',', '_')}", ["v0"], size, group)
for least in (1, 2, 4):
    for most in (2, 3, 5, 7, 11, 13):
        kernel(
            f"capped{least}_{most}", ["v0"], attributes=f'"amdgpu-waves-per-eu"="{least},{most}"'
        )
if sys.argv[1] == "gfx1200":
    for block in (16, 32):
        kernel(f"dynamic{block}", ["v96"], attributes=f'"amdgpu-dynamic-vgpr-block-size"="{block}"')
if sys.argv[1] in ("gfx908", "gfx90a", "gfx942", "gfx950"):
    for vgprs, agprs in ((1, 64), (33, 29), (61, 65), (128, 129)):
        kernel(f"agprs{vgprs}_{agprs}", [f"v{vgprs - 1}", f"a{agprs - 1}"])
