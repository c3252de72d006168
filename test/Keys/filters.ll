; RUN: with() { OPTSCHED_OPTIONS="SPILL_COST_FUNCTION=SLIL $*" \
; RUN:   ours_llc -mtriple=riscv64 -mcpu=sifive-u74 %s -o /dev/null; }
; RUN: cost() { field region "select(.function == \"$1\").cost_before"; }

; RUN: with && every region '.placements > 0' && roomy=$(cost roomy) && crowded=$(cost crowded)

; RUN: with FILTER_BY_PERP=YES && test "$(cost crowded)" = $crowded
; RUN: some region '.function == "roomy" and .outcome == "nothing-to-gain"'

; Without its pressure, all that a region can cost is its cycles.
; RUN: with FILTER_REGISTERS_TYPES_WITH_LOW_PRP=YES && test "$(cost crowded)" = $crowded
; RUN: some region '.function == "roomy" and .outcome == "at-bound"' || test "$(cost roomy)" -lt $roomy

define void @roomy(ptr noalias %p, ptr noalias %q) {
  %a = load <4 x i64>, ptr %p
  %b = load <4 x i64>, ptr %q
  %sum = add <4 x i64> %a, %b
  %product = mul <4 x i64> %a, %b
  store <4 x i64> %sum, ptr %p
  store <4 x i64> %product, ptr %q
  ret void
}

define void @crowded(ptr noalias %p, ptr noalias %q) {
  %a = load <30 x i64>, ptr %p
  %b = load <30 x i64>, ptr %q
  %sum = add <30 x i64> %a, %b
  %product = mul <30 x i64> %a, %b
  store <30 x i64> %sum, ptr %p
  store <30 x i64> %product, ptr %q
  ret void
}
