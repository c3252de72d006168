; With rebuilt carries, LLVM would select the division after the change of mode.
; RUN: ours_llc -O3 -optsched-set=TEST_FORM=rows -optsched-set=DEBUG=FORMS %s -o ours.s 2>log
; RUN: FileCheck %s <ours.s
; RUN: grep 'rows is refused: LLVM moves its floating-point arithmetic' log

target triple = "thumbv7em-unknown-linux-gnueabihf"

; CHECK-LABEL: divideFirst:
; CHECK: vdiv
; CHECK: bl fesetround
define void @divideFirst(ptr %first, ptr %second, i32 %count) #0 {
  %real = uitofp i32 %count to double
  %share = fdiv double %real, 11.0
  %low = load i64, ptr %first, align 4
  %high = load i64, ptr %second, align 4
  %low.both = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 0, i64 %low)
  %low.borrows = extractvalue { i64, i1 } %low.both, 1
  %low.borrow = zext i1 %low.borrows to i64
  %high.both = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 0, i64 %high)
  %high.borrows = extractvalue { i64, i1 } %high.both, 1
  %negated = extractvalue { i64, i1 } %high.both, 0
  %last.both = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 %negated, i64 %low.borrow)
  %last.borrows = extractvalue { i64, i1 } %last.both, 1
  %borrows = or i1 %high.borrows, %last.borrows
  %borrow = zext i1 %borrows to i32
  call i32 @fesetround(i32 4194304)
  %total = load i32, ptr %first, align 4
  %sum = add i32 %borrow, %total
  store i32 %sum, ptr %first, align 4
  %next = add i32 4, %borrow
  store i32 %next, ptr %second, align 4
  store double %share, ptr %first, align 4
  ret void
}

declare i32 @fesetround(i32)

attributes #0 = { "target-cpu"="cortex-m7" }
