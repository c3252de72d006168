@ Starts a program on qemu's board mps3-an547, with what the counted loops' driver needs.
  .syntax unified
  .section .vectors, "a"
  .word 0x20080000, _start
  .rept 14
  .word fail
  .endr

  .macro function name
  .globl \name
  .thumb_func
\name:
  .endm

  .text
  function _start
  ldr r0, =0xe000ed88   @ Switches the vector unit on.
  mov r1, #0xf00000
  str r1, [r0]
  isb
  bl main
  ldr r1, =0x20026      @ Semihosting's word for success.
  b 1f
  function fail
  function raise
  movs r1, #0
1:movs r0, #0x18
  bkpt 0xab

  @ The text ends with a zero.
  function write
  movs r0, #4
  bkpt 0xab

  @ The board has no pages.
  function mprotect
  movs r0, #0
  bx lr
