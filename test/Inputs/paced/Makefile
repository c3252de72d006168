program: paced.o
	clang++ $^ -pthread $(LINKING) -o $@
paced.o: paced.cpp
	clang++ -O3 $(EXTRA) -c $< -o $@
