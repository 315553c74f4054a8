#pragma once

#include <cstdint>
#include <functional>

#include "mesh/mask/selection.hpp"

namespace surfheat::test {

/// A mask that is a whole image, inside where `is_inside(i, j, k)` says so.
Mask make_mask(const ImageGrid& grid, const std::function<bool(int, int, int)>& is_inside);

/// Each voxel is inside with the chance `density`.
Mask noise_mask(const ImageGrid& grid, double density, std::uint32_t seed);

Mask select(const Image& image, const Selection& selection = {});

/// An axis-aligned grid at the origin.
ImageGrid plain_grid(const std::array<int, 3>& size, const Vec3& spacing = {1, 1, 1});

}  // namespace surfheat::test
