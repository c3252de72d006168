"""Prints AMDGPU code whose functions the scheduler does not meet in the order of their calls."""

VALUES = 60


def function(header, *, searchable, last_lines=""):
    print(f"define {header} {{")
    for number in range(VALUES):
        print(f"  %p{number} = getelementptr double, ptr addrspace(1) %in, i32 {number}")
        if searchable:
            print(f"  %v{number} = load volatile double, ptr addrspace(1) %p{number}")
        else:
            print(f"  store volatile i32 0, ptr addrspace(1) %p{number}")
    for number in range(VALUES if searchable else 0):
        print(f"  %w{number} = fmul double %v{number}, %v{VALUES - 1 - number}")
        print(f"  store double %w{number}, ptr addrspace(1) %p{number}")
    print(f"{last_lines}  ret void\n}}")


DEAD_CALL = """  br i1 false, label %dead, label %end
dead:
  call void @callee(ptr addrspace(1) %in)
  br label %end
end:
"""
IN = "(ptr addrspace(1) %in)"

function(f"amdgpu_kernel void @first{IN}", searchable=True, last_lines=DEAD_CALL)
function(f"void @callee{IN} noinline", searchable=False)
function(f"amdgpu_kernel void @second{IN}", searchable=True)
function(f'amdgpu_kernel void @unknown{IN} "target-cpu"="generic-hsa"', searchable=False)
