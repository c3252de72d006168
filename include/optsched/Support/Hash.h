//===- Hash.h - Content hashes --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_HASH_H
#define OPTSCHED_SUPPORT_HASH_H

#include <cstdint>
#include <string>
#include <string_view>

namespace optsched {

uint64_t hash64(std::string_view Bytes);

/// A 128-bit hash as 32 hexadecimal digits, to name content by.
std::string digest(std::string_view Bytes);

} // namespace optsched

#endif // OPTSCHED_SUPPORT_HASH_H
