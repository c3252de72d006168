; RUN: for triple in x86_64 aarch64 riscv64 'amdgcn-amd-amdhsa -mcpu=gfx906'; do \
; RUN:   llc -mtriple=$triple %s -o stock.s && \
; RUN:   ours_llc -mtriple=$triple -optsched-set=TEST_RANDOM_ORDERS=YES %s -o ours.s && \
; RUN:   cmp stock.s ours.s || exit; \
; RUN: done

define void @returns() {
  ret void
}

define void @never() {
  unreachable
}

define void @bare() naked {
  unreachable
}

define void @spins() {
  br label %loop
loop:
  br label %loop
}
