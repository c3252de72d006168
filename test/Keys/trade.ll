; A candidate that gains on one count and loses on the other wins only within the named trade.
; RUN: with() { OPTSCHED_OPTIONS="SPILL_COST_FUNCTION=PERP $*" \
; RUN:   ours_llc -mtriple=aarch64 -mcpu=cortex-a55 %s -o /dev/null; }
; RUN: refused() { with "$@" && every function '.outcome == "lost-trial"'; }

; A search for low pressure alone leaves stalls.
; RUN: lean='USE_TWO_PASS=YES PASS_ORDER=OCC'
; RUN: refused $lean && refused $lean TRADE_CYCLES_PERCENT=5 && refused $lean TRADE_SPILLS_PERCENT=1000
; RUN: with $lean TRADE_CYCLES_PERCENT=1000 && applied polynomial
; RUN: every function '.spills_after < .spills_before and .cycles_after > 1.05 * .cycles_before'

; Every report names the refused candidate, its rule, and the least setting that accepts it.
; RUN: OPTSCHED_OPTIONS="SPILL_COST_FUNCTION=PERP $lean" ours_llc -mtriple=aarch64 -mcpu=cortex-a55 \
; RUN:   -pass-remarks-missed=optsched %s -o /dev/null 2>reports
; RUN: optsched stats stats >>reports && FileCheck %s <reports
; CHECK: refused a candidate for function polynomial with spills and reloads [[#OLD:]] -> [[#NEW:]];
; CHECK-SAME: rule cycles: it takes more estimated cycles; TRADE_CYCLES_PERCENT=[[#LEAST:]] would accept it
; CHECK: [[#OLD]] -> [[#NEW]] spills, {{.*}} weighted, +{{.*}} 'polynomial': {{.*}} TRADE_CYCLES_PERCENT=[[#LEAST]] would
; RUN: least=$(field function '.refused.setting' | tr -dc 0-9) && spills=$(field function '.refused.spills')
; RUN: refused $lean TRADE_CYCLES_PERCENT=$((least - 1))
; RUN: with $lean TRADE_CYCLES_PERCENT=$least && every function ".spills_after == $spills"

; A search for cycles alone spills.
; RUN: quick='SPILL_COST_WEIGHT=0 HEURISTIC=CP'
; RUN: refused $quick TRADE_SPILLS_PERCENT=0 && every function '.refused.rule == "spills"'
; RUN: refused $quick TRADE_SPILLS_PERCENT=5 && refused $quick TRADE_SPILLS_PERCENT=0 TRADE_CYCLES_PERCENT=1000
; RUN: traded() { every function '.cycles_after < .cycles_before and .spills_after > 1.05 * .spills_before'; }
; RUN: with $quick TRADE_SPILLS_PERCENT=1000 && traded

; On this core, that wins by default.
; RUN: with $quick && traded

define void @polynomial(ptr noalias %out, ptr noalias %p, ptr noalias %q) nounwind {
  %a = load <80 x double>, ptr %p
  %b = load <80 x double>, ptr %q
  %sum = fadd <80 x double> %a, %b
  %difference = fsub <80 x double> %a, %b
  %squares = fmul <80 x double> %sum, %difference
  %cubes = fmul <80 x double> %squares, %a
  store <80 x double> %cubes, ptr %out
  ret void
}
