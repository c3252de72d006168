; Each key keeps the ants going in regions of its own range of sizes, and in no other.
; RUN: placements() { \
; RUN:   OPTSCHED_OPTIONS="SPILL_COST_FUNCTION=SLIL TRIALS=NO REGION_MIN_SIZE=2 LOCAL_SEARCH=NO \
; RUN:     ACO_STOP_ITERATIONS=0 ACO2P_STOP_ITERATIONS=0 LLVM_MUTATIONS=NO $*" \
; RUN:   ours_llc -mtriple=riscv64 -mcpu=sifive-u74 %s -o /dev/null && field region .placements; }
; RUN: grew() { paste $1 - | awk '$2 != $1 { print ($2 > $1 ? "range" NR : "shrank") }'; }

; RUN: placements >one-pass && placements USE_TWO_PASS=YES >two-passes
; RUN: every region '.function == "range\(1 + ([.size >= (50, 100, 1000) | select(.)] | length))"'
; RUN: for n in 1 2 3 4; do \
; RUN:   test "$(placements ACO_STOP_ITERATIONS_RANGE$n=3 | grew one-pass)" = range$n && \
; RUN:   test "$(placements USE_TWO_PASS=YES ACO2P_STOP_ITERATIONS_RANGE$n=3 | grew two-passes)" \
; RUN:     = range$n || exit; \
; RUN: done

; A single pass is not a later one.
; RUN: placements ACO2P_STOP_ITERATIONS_RANGE{1,2,3,4}=3 | diff one-pass -

define void @range1(ptr noalias %p, ptr noalias %q) {
  %a = load <4 x i64>, ptr %p
  %b = load <4 x i64>, ptr %q
  %sum = add <4 x i64> %a, %b
  %product = mul <4 x i64> %a, %b
  store <4 x i64> %sum, ptr %p
  store <4 x i64> %product, ptr %q
  ret void
}

define void @range2(ptr noalias %p, ptr noalias %q) {
  %a = load <10 x i64>, ptr %p
  %b = load <10 x i64>, ptr %q
  %sum = add <10 x i64> %a, %b
  %product = mul <10 x i64> %a, %b
  store <10 x i64> %sum, ptr %p
  store <10 x i64> %product, ptr %q
  ret void
}

define void @range3(ptr noalias %p, ptr noalias %q) {
  %a = load <30 x i64>, ptr %p
  %b = load <30 x i64>, ptr %q
  %sum = add <30 x i64> %a, %b
  %product = mul <30 x i64> %a, %b
  store <30 x i64> %sum, ptr %p
  store <30 x i64> %product, ptr %q
  ret void
}

define void @range4(ptr noalias %p, ptr noalias %q) {
  %a = load <170 x i64>, ptr %p
  %b = load <170 x i64>, ptr %q
  %sum = add <170 x i64> %a, %b
  %product = mul <170 x i64> %a, %b
  store <170 x i64> %sum, ptr %p
  store <170 x i64> %product, ptr %q
  ret void
}
