#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

#include "api/data/handles.hpp"
#include "api/options.hpp"
#include "core/call_scope.hpp"
#include "io/image/grids.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/checksum.hpp"

namespace surfheat {
namespace {

constexpr const char* image_name = "<image>";

using Strides = std::array<std::int64_t, 3>;

/// In tiles, since the caller's fastest index is often the slowest here.
template <class Stored, class Given>
RawVector<Stored> gathered(const Given* first, const Strides& strides, const ImageGrid& grid) {
  require_memory_for_voxels(image_name, grid.voxel_count() * sizeof(Stored));
  RawVector<Stored> voxels(grid.voxel_count());
  constexpr int tile = 64;
  const int width = grid.size[0];
  const int height = grid.size[1];
  const int run = strides[0] == 1 ? width : tile;
  const auto copy_tiles = [&](std::size_t item) {
    const auto j = static_cast<int>(item % height);
    const auto low = static_cast<int>(item / height) * tile;
    for (std::int64_t start = 0; start < width; start += run) {
      for (int k = low; k - low < std::min(tile, grid.size[2] - low); ++k) {
        const Given* from = first + j * strides[1] + k * strides[2];
        Stored* to = &voxels[grid.offset(0, j, k)];
        for (std::int64_t i = start; i < std::min<std::int64_t>(start + run, width); ++i) {
          to[i] = static_cast<Stored>(+from[i * strides[0]]);
        }
      }
    }
  };
  parallel_for(height * chunk_count(grid.size[2], tile), copy_tiles, 8);
  return voxels;
}

/// In a type that holds them exactly.
template <class Given>
Voxels voxels_of(const Given* first, const Strides& strides, const ImageGrid& grid) {
  if (first == nullptr) {
    throw BadInput(image_name, "has no voxels");
  }
  if constexpr (std::is_constructible_v<Voxels, RawVector<Given>>) {
    return gathered<Given>(first, strides, grid);
  } else if constexpr (sizeof(Given) == 1) {
    return gathered<std::int16_t>(first, strides, grid);
  } else {
    RawVector<double> wide = gathered<double>(first, strides, grid);
    const double largest = parallel_reduce(
        wide.size(), 0.0, [&](std::size_t i) { return std::abs(wide[i]); }, std::ranges::max);
    if (largest >= 0x1p53) {
      throw BadInput(image_name, "has whole numbers beyond 2^53, which cannot be told apart");
    }
    if (largest > std::numeric_limits<std::int32_t>::max()) {
      return wide;
    }
    return tabulate(wide.size(), [&](std::size_t i) { return static_cast<std::int32_t>(wide[i]); });
  }
}

ImageGrid grid_of(const VoxelLayout& layout) {
  if (std::ranges::min(layout.size) < 1) {
    throw BadInput(image_name, "has no voxels");
  }
  ImageGrid grid{checked_volume_size(image_name, {layout.size.begin(), layout.size.end()})};
  if (const auto& affine = layout.affine) {
    const auto column = [&](int i) {
      return Vec3{(*affine)[0][i], (*affine)[1][i], (*affine)[2][i]};
    };
    grid.axes = {column(0), column(1), column(2)};
    grid.origin = column(3);
  }
  if (!is_usable(grid)) {
    throw BadInput(image_name,
                   "its voxels have no place: the spacing, the directions or the origin are zero, "
                   "parallel or not finite");
  }
  return space_option(layout.space) == Space::ras ? swap_lps_and_ras(grid) : grid;
}

}  // namespace

VoxelImage::VoxelImage(const VoxelLayout& layout, Context& context) {
  const CallScope scope(context);
  auto image = std::make_shared<Image>(Image{.grid = grid_of(layout),
                                             .unit = unit_option(layout.unit),
                                             .is_spacing_assumed = !layout.affine});
  const ImageGrid& grid = image->grid;
  const Strides strides =
      layout.strides.value_or(Strides{1, layout.size[0], layout.size[0] * layout.size[1]});
  image->layers.push_back(
      std::visit([&](const auto* first) { return voxels_of(first, strides, grid); }, layout.first));

  const std::string facts =
      fmt::format("{} {} {}", image->layers[0].index(), layout.unit, image->is_spacing_assumed);
  std::uint32_t sum = checksum(bytes_of(image->layers[0]), checksum(facts));
  sum = checksum(bytes_in<int>(grid.size), sum);
  sum = checksum(bytes_in<Vec3>(grid.axes), checksum(bytes_in<Vec3>({&grid.origin, 1}), sum));
  state_ = std::make_shared<const State>(State{std::make_shared<const HeldInput>(
      HeldInput{fmt::format("<image {:08x}>", sum), std::move(image)})});
}

}  // namespace surfheat
