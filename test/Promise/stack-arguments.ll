; Reading an argument from the stack is no reload, for the assembly's comments or for a trial.
; RUN: OPTSCHED_OPTIONS=PRINT_SPILL_COUNTS=YES ours_llc -mtriple=x86_64 %s -o ours.s 2>warnings
; RUN: grep -q '(%%rsp)' ours.s && fails grep -q Reload ours.s && fails grep -q warning warnings
; RUN: every function '.spills_after == 0 and .weighted_spills_after == 0'

define i64 @last_two(i64, i64, i64, i64, i64, i64, i64 %seventh, i64 %eighth) nounwind {
  %product = mul i64 %seventh, %eighth
  ret i64 %product
}
