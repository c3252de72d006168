#include <cstdint>
#include <cstdio>

uint64_t mix(uint64_t State);

extern "C" uint64_t workload() { return mix(1); }

int main() {
  uint64_t Sum = 0;
  for (int I = 0; I < 50; ++I)
    Sum += workload();
  std::printf("verify: 1.0 us, checksum %lx\n", Sum);
}
