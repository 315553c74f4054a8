#pragma once

#include <bit>
#include <cstddef>

#include "io/image/data_stream.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The next `count` values. Types that Voxels lacks go into one that holds them exactly; integers
/// beyond 2^53 are refused.
Voxels read_voxels(DataStream& stream, std::size_t count, ScalarType type, std::endian order);

/// slope * value + intercept. Whole numbers that were stored as finer steps come back whole.
Voxels scaled(Voxels stored, double slope, double intercept);

ScalarType type_of(const Voxels& voxels);

/// In this machine's byte order.
std::string_view bytes_of(const Voxels& voxels);

}  // namespace surfheat
