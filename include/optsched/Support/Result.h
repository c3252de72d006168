//===- Result.h - Failures, and faults ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_RESULT_H
#define OPTSCHED_SUPPORT_RESULT_H

#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

namespace optsched {

/// Joins its arguments as a stream would print them.
template <typename... Parts> std::string concat(const Parts &...Items) {
  std::ostringstream Out;
  ((Out << Items), ...);
  return Out.str();
}

/// A failure, described for the user.
struct Failure {
  std::string Message;
};

template <typename... Parts> Failure fail(const Parts &...Items) {
  return {optsched::concat(Items...)};
}

template <typename T> class [[nodiscard]] Result {
public:
  Result(T Value) : State(std::move(Value)) {}
  Result(Failure Cause) : State(std::move(Cause)) {}

  explicit operator bool() const { return State.index() == 0; }
  T &operator*() { return std::get<0>(State); }
  const T &operator*() const { return std::get<0>(State); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Failure &failure() const { return std::get<1>(State); }
  const std::string &message() const { return failure().Message; }

private:
  std::variant<T, Failure> State;
};

/// The result of an operation that yields nothing. `return {};` is success.
class [[nodiscard]] Status {
public:
  Status() = default;
  Status(Failure Cause) : Cause(std::move(Cause)), Failed(true) {}

  explicit operator bool() const { return !Failed; }
  const Failure &failure() const { return Cause; }
  const std::string &message() const { return Cause.Message; }

private:
  Failure Cause;
  bool Failed = false;
};

/// Throws unless \p Statement holds. The plugin then keeps LLVM's code for the
/// function, and the server fails the request and retires. Bad input is no
/// broken invariant: that gets a Result.
inline void invariant(bool Holds, const char *Statement) {
  if (!Holds)
    throw std::logic_error(std::string("expected that ") + Statement);
}

} // namespace optsched

#endif // OPTSCHED_SUPPORT_RESULT_H
