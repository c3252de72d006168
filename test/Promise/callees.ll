; A kernel gets as many registers as its callees use. Where one is unknown, so is the occupancy.
; RUN: ours_llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906 -optsched-set=PRINT_SPILL_COUNTS=YES \
; RUN:   %s -o ours.s 2>&1 | FileCheck %s --implicit-check-not='Final occupancy'
; RUN: grep -m1 '^; Occupancy' ours.s | grep ': 3$'
; CHECK: Final occupancy for function direct:3

define internal void @leaf() noinline {
  call void asm sideeffect "", "~{v70}"()
  ret void
}

define internal void @middle() noinline {
  call void @leaf()
  ret void
}

define amdgpu_kernel void @direct() {
  call void @middle()
  ret void
}

define amdgpu_kernel void @indirect(ptr %callee) {
  call void %callee()
  ret void
}
