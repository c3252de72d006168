// Needs constants, a jump table, a static callee, a template and unwinding.

#include <stdexcept>
#include <vector>

int Offset = 3;

static const double Weights[] = {1.5, 2.5, 3.5, 4.5};

[[gnu::noinline]] static double shape(double X, int Kind) {
  switch (Kind) {
  case 0:
    return X * 3;
  case 1:
    return X + 7;
  case 2:
    return X / 3;
  case 3:
    return X - 11;
  case 4:
    return X * X;
  default:
    throw std::out_of_range("no such shape");
  }
}

double weigh(int Kind);

#ifndef EXPORTED
double weigh(int Kind) {
  std::vector<double> All(Kind + 1, 2.0);
  All.push_back(shape(Weights[Kind & 3], Kind));
  return (All.back() * 0.375) + All.front() + Offset;
}
#endif

#ifdef WITH_MAIN
#include <cstdio>

int main() {
  try {
    for (int Kind = 0;; ++Kind, ++Offset)
      std::printf("%g\n", weigh(Kind));
  } catch (const std::out_of_range &Fault) {
    std::puts(Fault.what());
  }
}
#endif
