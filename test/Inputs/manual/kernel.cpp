#include <cstdint>

uint64_t mix(uint64_t State) {
  for (int I = 0; I < 100000; ++I)
    State = (State ^ State >> 29) * 0x9e3779b97f4a7c15;
  return State;
}
