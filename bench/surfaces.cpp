#include "bench/surfaces.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/image/image_file.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/mask/phantoms.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/refine.hpp"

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

Specimen gyroid(double vertices, double period) {
  for (int size = gyroid_size(1.01 * vertices, period);; size += 1 + size / 100) {
    Specimen specimen = extracted(fmt::format("gyroid of period {:g}", period),
                                  make_gyroid_phantom(size, period), std::nullopt);
    if (specimen.surface.mesh.vertex_count() >= vertices) {
      return specimen;
    }
  }
}

Specimen refined(const Specimen& coarse, double vertices) {
  // Equilateral triangles with this edge would be just enough; real ones are smaller.
  double max_edge = std::sqrt(2 / std::sqrt(3) * surface_area(coarse.surface.mesh) / vertices);
  max_edge *= 1.7;
  Specimen fine = coarse;
  while (fine.surface.mesh.vertex_count() < vertices) {
    fine.name = fmt::format("{}, refined to edges of {:.3g}", coarse.name, max_edge);
    fine.surface = refine(coarse.surface, max_edge, -1);
    max_edge *= 0.98 * std::sqrt(fine.surface.mesh.vertex_count() / vertices);
  }
  return fine;
}

}  // namespace

int gyroid_size(double vertices, double period) {
  int size = 8;
  while ((6.5 * size / period + 6) * size * size < vertices) {
    ++size;
  }
  return size;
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
  Notices unheard;
  Specimen specimen = options_.mask.empty() ? gyroid(vertices, options_.period)
                      : vertices > 0
                          ? refined(with_at_least(0), vertices)
                          : extracted(options_.mask.filename().string(),
                                      read_image(options_.mask, unheard), options_.threshold);
  return made_.emplace(vertices, std::move(specimen)).first->second;
}

}  // namespace surfheat::bench
