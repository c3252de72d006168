#!/bin/sh
# Runs a program, and prints its stack accesses as a cost that has no noise.
"./$1" || exit
echo "cost $(llvm-objdump -d "$1" | grep -c '(%rsp)')"
