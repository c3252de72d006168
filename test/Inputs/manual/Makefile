CXX = clang++-19
CXXFLAGS = -O3 $(shell optsched flags)

bench: bench.o kernel.o
	$(CXX) $^ -o $@
