; RUN: ours_llc -mtriple=powerpc64le -pass-remarks-missed=optsched %s -o ours.s 2>&1 | FileCheck %s
; RUN: every function '.outcome == "unsupported"'
; CHECK: kept LLVM's code for function sum on powerpc64le{{.*}}: OptSched does not support this target

define i64 @sum(i64 %a, i64 %b) {
  %c = add i64 %a, %b
  ret i64 %c
}
