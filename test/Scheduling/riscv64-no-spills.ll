; Each lane is independent and needs a few registers, but LLVM starts so many at once that it spills.
; RUN: llc -mtriple=riscv64 -mcpu=sifive-u74 -pass-remarks-missed=regalloc %s -o /dev/null 2>&1 | \
; RUN:   FileCheck %s --check-prefix=STOCK
; RUN: ours_llc -mtriple=riscv64 -mcpu=sifive-u74 -pass-remarks-missed=regalloc -verify-machineinstrs \
; RUN:   -pass-remarks=optsched %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not='spills cost'

; The allocator's remarks leave out the saves of callee-saved registers.
; STOCK-COUNT-2: total spills cost {{.*}} generated in function

; CHECK: reordered {{.*}} in region butterfly:0
define void @butterfly(ptr noalias %p, ptr noalias %q) nounwind {
  %a = load <32 x double>, ptr %p
  %b = load <32 x double>, ptr %q
  %sum = fadd <32 x double> %a, %b
  %product = fmul <32 x double> %a, %b
  store <32 x double> %sum, ptr %p
  store <32 x double> %product, ptr %q
  ret void
}

; CHECK: reordered {{.*}} in region polynomial:0
define void @polynomial(ptr noalias %out, ptr noalias %p, ptr noalias %q) nounwind {
  %a = load <32 x i64>, ptr %p
  %b = load <32 x i64>, ptr %q
  %sum = add <32 x i64> %a, %b
  %difference = sub <32 x i64> %a, %b
  %squares = mul <32 x i64> %sum, %difference
  %cubes = mul <32 x i64> %squares, %a
  store <32 x i64> %cubes, ptr %out
  ret void
}
