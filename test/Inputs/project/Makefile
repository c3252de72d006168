CC = clang
CFLAGS = -O3 $(EXTRA)

program: kernels.o run_kernels.o
	clang $^ -o $@
