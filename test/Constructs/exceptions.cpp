// RUN: survives_random_orders %s -lstdc++

#include <cstdio>

namespace {
struct Guard {
  long Value;
  ~Guard() { std::printf("unwound %ld\n", Value); }
};
} // namespace

[[gnu::noinline]] static long check(long Value) {
  if (Value % 3 == 0)
    throw Value * 5 + 1;
  return Value;
}

[[gnu::noinline]] static long mix(long A, long B) {
  long Sum = A * B + 1;
  const long Other = (A ^ B) * 7;
  try {
    const Guard Scope{Sum - Other};
    Sum += check(A) * Other;
    Sum ^= check(A + 1) - B;
  } catch (long Thrown) {
    return Thrown * Sum - Other * B + A;
  }
  return Sum * 3 + Other;
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main() {
  for (long I = 0; I < 6; ++I)
    std::printf("%ld\n", mix(I, 100 - I));
}
