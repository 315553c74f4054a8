#pragma once

#include <cstdint>

namespace surfheat {

/// Numbers a vertex, a triangle or an edge. 32 bits, because indices are half of what a step reads.
using Index = std::int32_t;

inline constexpr Index no_index = -1;

template <class Container>
constexpr Index count_of(const Container& items) {
  return static_cast<Index>(items.size());
}

}  // namespace surfheat
