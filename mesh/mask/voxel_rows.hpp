#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "core/host_device.hpp"
#include "core/parallel.hpp"

namespace surfheat {

/// A block of voxel indices: `begin` is inside it and `end` just past it. It starts empty.
struct VoxelBox {
  static constexpr int nowhere = std::numeric_limits<int>::max();

  std::array<int, 3> begin{nowhere, nowhere, nowhere};
  std::array<int, 3> end{};

  bool empty() const { return end[0] <= begin[0]; }

  SURFHEAT_HOST_DEVICE void include(const VoxelBox& other) {
    for (int axis = 0; axis < 3; ++axis) {
      begin[axis] = std::min(begin[axis], other.begin[axis]);
      end[axis] = std::max(end[axis], other.end[axis]);
    }
  }
};

/// The voxels from `begin` to `end` in one row of a grid of this size. Rows count in memory order.
SURFHEAT_HOST_DEVICE inline VoxelBox box_in_row(const std::array<int, 3>& size, std::size_t row,
                                                int begin, int end) {
  const auto j = static_cast<int>(row % size[1]);
  const auto k = static_cast<int>(row / size[1]);
  return {{begin, j, k}, {end, j + 1, k + 1}};
}

/// Calls `body(first_row, end_row)` in parallel on blocks of rows of a grid of this size.
template <class Body>
void parallel_rows(const std::array<int, 3>& size, const Body& body) {
  constexpr std::size_t voxels_a_block = std::size_t{1} << 18;
  parallel_chunks(static_cast<std::size_t>(size[1]) * size[2],
                  voxels_a_block / std::max(size[0], 1) + 1, body);
}

/// From the lowest byte up. Those beyond the `left` that there are count as zero.
SURFHEAT_HOST_DEVICE inline std::uint64_t eight_bytes(const std::uint8_t* bytes, int left) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  if (left >= 8) {
    memcpy(&word, bytes, sizeof word);
    return word;
  }
  for (int i = 0; i < left; ++i) {
    word |= std::uint64_t{bytes[i]} << 8 * i;
  }
  return word;
}

/// Calls `visit(value, begin, end)` for each run of equal values in a row. Label images have long
/// runs, so a look-up a run costs far less than one a voxel.
template <class Value, class Visit>
SURFHEAT_HOST_DEVICE void for_each_run(const Value* row, int length, const Visit& visit) {
  for (int begin = 0, end = 0; begin < length; begin = end) {
    const Value value = row[begin];
    ++end;
    while (end < length && row[end] == value) {
#ifdef __CUDA_ARCH__
      ++end;
#else
      // Comparing a stretch with itself, shifted by one, passes it in a few instructions.
      constexpr int stretch = 16 / sizeof(Value);
      const auto* const bytes = reinterpret_cast<const char*>(row + end);
      end += length - end > stretch && std::memcmp(bytes, bytes + sizeof(Value), 16) == 0 ? stretch
                                                                                          : 1;
#endif
    }
    visit(value, begin, end);
  }
}

}  // namespace surfheat
