#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "api/data/handles.hpp"
#include "api/options.hpp"
#include "core/call_scope.hpp"
#include "io/image/grids.hpp"
#include "io/text/checksum.hpp"
#include "mesh/mask/voxel_sweeps.hpp"

namespace surfheat {
namespace {

constexpr const char* image_name = "<image>";

using Strides = std::array<std::int64_t, 3>;

Voxels voxels_of(const VoxelLayout& layout, const ImageGrid& grid) {
  std::visit(
      [&](const auto* first) {
        if (first == nullptr) {
          throw BadInput(image_name, "has no voxels");
        }
        if (!layout.is_on_gpu) {
          require_memory_for_voxels(image_name, grid.voxel_count() * sizeof *first);
        }
      },
      layout.first);
  const StridedVoxels given{layout.first, layout.strides.value_or(Strides{
                                              1, layout.size[0], layout.size[0] * layout.size[1]})};
  std::optional<Voxels> voxels = gather_voxels(processor_of_array(layout.is_on_gpu), given, grid);
  if (!voxels) {
    throw BadInput(image_name, "has whole numbers beyond 2^53, which cannot be told apart");
  }
  return std::move(*voxels);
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
  image->layers.push_back(voxels_of(layout, grid));

  const std::string facts =
      fmt::format("{} {} {}", image->layers[0].index(), layout.unit, image->is_spacing_assumed);
  std::uint32_t sum = checksum(
      facts, std::visit([](const auto& values) { return digest_of(values); }, image->layers[0]));
  sum = checksum(bytes_in<int>(grid.size), sum);
  sum = checksum(bytes_in<Vec3>(grid.axes), checksum(bytes_in<Vec3>({&grid.origin, 1}), sum));
  state_ = std::make_shared<const State>(State{std::make_shared<const HeldInput>(
      HeldInput{fmt::format("<image {:08x}>", sum), std::move(image)})});
}

}  // namespace surfheat
