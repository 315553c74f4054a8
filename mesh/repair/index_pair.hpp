#pragma once

#include <cstdint>

#include "kernels/index.hpp"

namespace surfheat {

/// Two indices, neither negative, that sort as a std::pair does but in one comparison.
struct IndexPair {
  Index first = 0;
  Index second = 0;

  bool operator<(const IndexPair& other) const { return both() < other.both(); }
  std::int64_t both() const {
    return std::int64_t{first} << 32 | static_cast<std::uint32_t>(second);
  }
};

}  // namespace surfheat
