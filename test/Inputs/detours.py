"""Prints AMDGPU code whose functions the scheduler does not meet in the order of their calls."""

VALUES = 60


def body():
    for number in range(VALUES):
        print(f"  %p{number} = getelementptr double, ptr addrspace(1) %in, i32 {number}")
        print(f"  %v{number} = load volatile double, ptr addrspace(1) %p{number}")
    for number in range(VALUES):
        print(f"  %w{number} = fmul double %v{number}, %v{VALUES - 1 - number}")
        print(f"  store double %w{number}, ptr addrspace(1) %p{number}")


def function(header, *, calls=False):
    print(f"define {header} {{")
    body()
    if calls:
        print("  br i1 false, label %dead, label %end\ndead:")
        print("  call void @callee(ptr addrspace(1) %in)\n  br label %end\nend:")
    print("  ret void\n}")


function("amdgpu_kernel void @first(ptr addrspace(1) %in)", calls=True)
function("void @callee(ptr addrspace(1) %in) noinline")
function("amdgpu_kernel void @second(ptr addrspace(1) %in)")
function('amdgpu_kernel void @unknown(ptr addrspace(1) %in) "target-cpu"="gfx700"')
