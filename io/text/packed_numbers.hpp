#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <string_view>

#include "mesh/surface.hpp"

// Whole arrays to and from bytes, without the checks that BinaryReader makes on each number.
// `stride` is the distance from one number to the next, in numbers. The bytes must reach that far.

namespace surfheat {

void unpack_numbers(std::string_view bytes, ScalarType type, std::endian order,
                    std::span<double> numbers, std::size_t stride = 1);

/// Rounds to float32.
void pack_floats(std::span<const double> numbers, std::endian order, std::span<char> bytes,
                 std::size_t stride = 1);

}  // namespace surfheat
