; LLVM starts more loads than it needs, and their registers cost waves.
; RUN: for gpu in gfx906 gfx90a gfx1100; do \
; RUN:   llc -mtriple=amdgcn-amd-amdhsa -mcpu=$gpu %s -o $gpu.s && \
; RUN:   ours_llc -mtriple=amdgcn-amd-amdhsa -mcpu=$gpu -verify-machineinstrs %s -o - >>$gpu.s && \
; RUN:   FileCheck %s --check-prefixes=CHECK,${gpu^^} <$gpu.s || exit; \
; RUN: done

; Stock's code comes first.
; CHECK-LABEL: polynomial:
; GFX906:      ; Occupancy: 3{{$}}
; GFX90A:      ; Occupancy: {{[56]$}}
; GFX1100:     ; Occupancy: 12{{$}}

; CHECK-LABEL: polynomial:
; CHECK:       ; ScratchSize: 0{{$}}
; GFX906:      ; Occupancy: {{([4-9]|10)$}}
; GFX90A:      ; Occupancy: {{[78]$}}
; GFX1100:     ; Occupancy: 16{{$}}
define amdgpu_kernel void @polynomial(ptr addrspace(1) noalias %outs, ptr addrspace(1) noalias %ps,
                                      ptr addrspace(1) noalias %qs) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <32 x float>, ptr addrspace(1) %ps, i32 %lane
  %q = getelementptr <32 x float>, ptr addrspace(1) %qs, i32 %lane
  %out = getelementptr <32 x float>, ptr addrspace(1) %outs, i32 %lane
  %a = load <32 x float>, ptr addrspace(1) %p
  %b = load <32 x float>, ptr addrspace(1) %q
  %sum = fadd <32 x float> %a, %b
  %product = fmul <32 x float> %a, %b
  %result = fmul <32 x float> %sum, %product
  store <32 x float> %result, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
