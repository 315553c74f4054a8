#include "tests/mask/masks.hpp"

#include <random>

#include "io/image/image_file.hpp"
#include "mesh/mask/voxel_mesh.hpp"
#include "tests/support/files.hpp"

namespace surfheat::test {

Mask make_mask(const ImageGrid& grid, const std::function<bool(int, int, int)>& is_inside) {
  Mask mask{.grid = grid};
  mask.at_image_border.fill({true, true});
  for (int k = 0; k < grid.size[2]; ++k) {
    for (int j = 0; j < grid.size[1]; ++j) {
      for (int i = 0; i < grid.size[0]; ++i) {
        mask.inside.edit().push_back(is_inside(i, j, k) ? 1 : 0);
      }
    }
  }
  return mask;
}

Mask noise_mask(const ImageGrid& grid, double density, std::uint32_t seed) {
  std::mt19937 random(seed);
  return make_mask(grid, [&](int /*i*/, int /*j*/, int /*k*/) {
    return static_cast<double>(random()) < density * std::mt19937::max();
  });
}

TriangleMesh staircase_mesh(const Mask& mask) {
  return mesh_voxels(Processor{}, mask).to_host();
}

Image read_real_mask(const std::string& name) {
  Notices ignored;
  return read_image(real_data("masks/" + name), ignored);
}

Mask select(const Image& image, const Selection& selection) {
  Notices ignored;
  return select_voxels(image, selection, ignored);
}

ImageGrid plain_grid(const std::array<int, 3>& size, const Vec3& spacing) {
  return {.size = size, .axes = {{{spacing.x, 0, 0}, {0, spacing.y, 0}, {0, 0, spacing.z}}}};
}

}  // namespace surfheat::test
