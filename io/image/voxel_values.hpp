#pragma once

#include <bit>
#include <cstddef>
#include <string_view>
#include <vector>

#include "io/image/data_stream.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The next `count` values, after which the stream can only be finished. Types that Voxels lacks go
/// into one that holds them exactly; integers beyond 2^53 are refused.
Voxels read_voxels(DataStream& stream, std::size_t count, ScalarType type, std::endian order);

/// A value is slope * stored value + intercept.
struct Scaling {
  double slope = 1;
  double intercept = 0;

  bool operator==(const Scaling&) const = default;
};

/// Applies each scaling to an equal share of the values. Whole numbers that were stored as finer
/// steps come back whole.
Voxels scaled(Voxels stored, const std::vector<Scaling>& scalings);

ScalarType type_of(const Voxels& voxels);

/// In this machine's byte order.
std::string_view bytes_of(const Voxels& voxels);

}  // namespace surfheat
