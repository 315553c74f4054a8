#include "bench/surfaces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/image/image_file.hpp"
#include "kernels/device.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/mask/phantoms.hpp"
#include "mesh/mask/sampling.hpp"
#include "mesh/shapes.hpp"

namespace surfheat::bench {
namespace {

Specimen extracted(std::string name, const Image& image, std::optional<double> threshold) {
  Notices unheard;
  Specimen specimen{std::move(name),
                    extract_surface(select_voxels(image, {.threshold = threshold}, unheard),
                                    {.largest_part = true}),
                    std::cbrt(std::abs(image.grid.signed_voxel_volume()))};
  specimen.surface.unit = image.unit.value_or(LengthUnit::mm);
  return specimen;
}

/// The same object, on a grid with about `factor` times as many voxels along each axis.
Image resampled(const Mask& mask, double factor, LengthUnit unit) {
  ImageGrid grid = mask.grid;
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] = static_cast<int>(std::ceil(factor * grid.size[axis]));
    grid.axes[axis] = mask.grid.size[axis] * grid.axes[axis] / grid.size[axis];
    grid.origin += (grid.axes[axis] - mask.grid.axes[axis]) / 2;
  }
  const std::unique_ptr<Device> cpu = open_cpu();
  const Voxels coarse = mask.inside;
  RawVector<std::uint8_t> fine(grid.voxel_count());
  std::vector<Vec3> centres(grid.offset(0, 0, 1));
  for (int k = 0; k < grid.size[2]; ++k) {
    for (int j = 0; j < grid.size[1]; ++j) {
      for (int i = 0; i < grid.size[0]; ++i) {
        centres[grid.offset(i, j, 0)] = grid.position({1.0 * i, 1.0 * j, 1.0 * k});
      }
    }
    std::ranges::transform(sample_linear(mask.grid, coarse, centres, *cpu),
                           &fine[grid.offset(0, 0, k)], [](double share) { return share >= 0.5; });
  }
  Image image{.grid = grid, .unit = unit};
  image.layers.emplace_back(std::move(fine));
  return image;
}

/// Finer voxels give a mesh like any other mask's. Splitting its edges would leave slivers.
Specimen from_file(const Options& options, double vertices) {
  Notices unheard;
  const std::string name = options.mask.filename();
  const Image image = read_image(options.mask, unheard);
  Specimen specimen = extracted(name, image, options.threshold);
  for (double factor = 1; specimen.surface.mesh.vertex_count() < vertices;) {
    factor *= 1.02 * std::sqrt(vertices / specimen.surface.mesh.vertex_count());
    const Mask mask = select_voxels(image, {.threshold = options.threshold}, unheard);
    specimen = extracted(fmt::format("{}, {:.3g} times finer", name, factor),
                         resampled(mask, factor, specimen.surface.unit.value()), std::nullopt);
  }
  return specimen;
}

}  // namespace

int gyroid_size(double vertices, double period) {
  int size = 8;
  while ((6.5 * size / period + 6) * size * size < vertices) {
    ++size;
  }
  return size;
}

Specimen gyroid_with_at_least(double vertices, double period) {
  for (int size = gyroid_size(1.01 * vertices, period);; size += 1 + size / 100) {
    Specimen specimen = extracted(fmt::format("gyroid of period {:g}", period),
                                  make_gyroid_phantom(size, period), std::nullopt);
    if (specimen.surface.mesh.vertex_count() >= vertices) {
      return specimen;
    }
  }
}

Specimen sphere_with_at_least(double vertices) {
  int subdivisions = 0;
  while (10 * std::pow(4, subdivisions) + 2 < vertices) {
    ++subdivisions;
  }
  return {"sphere", {.mesh = make_sphere(subdivisions, 100), .unit = LengthUnit::mm}};
}

std::vector<double> Surfaces::sizes(const std::vector<double>& usual) const {
  return !options_.vertices.empty() ? options_.vertices
         : options_.mask.empty()    ? usual
                                    : std::vector{0.0};
}

const Specimen& Surfaces::with_at_least(double vertices) {
  if (const auto found = made_.find(vertices); found != made_.end()) {
    return found->second;
  }
  Specimen specimen = options_.mask.empty() ? gyroid_with_at_least(vertices, options_.period)
                                            : from_file(options_, vertices);
  return made_.emplace(vertices, std::move(specimen)).first->second;
}

}  // namespace surfheat::bench
