#include "sim/adaptation/offsets.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

struct Offset {
  double found = 0;
  /// The most that a linear map would have, where the neighbours lie to one side, as on a rim.
  double linear = 0;
};

struct OffsetAt {
  const Vec3* points;
  BucketsView<const Neighbour> neighbours;
  const double* values;

  SURFHEAT_HOST_DEVICE Offset operator()(Index vertex) const {
    double flow = 0;
    double sum = 0;
    double steepest = 0;
    Vec3 lean;
    for (const auto& [other, weight] : neighbours[vertex]) {
      if (std::isfinite(values[other])) {
        const double rise = values[other] - values[vertex];
        const Vec3 edge = points[other] - points[vertex];
        flow += weight * rise;
        sum += std::abs(weight);
        lean = lean + weight * edge;
        steepest = std::fmax(steepest, rise * rise / squared_norm(edge));
      }
    }
    const Offset offset{std::abs(flow) / sum, std::sqrt(steepest) * norm(lean) / sum};
    return std::isfinite(offset.found) ? offset : Offset{};
  }
};

float* to_raise(Mirrored<float>& roughness, Index vertices) {
  if (roughness.empty()) {
    roughness = bulk::filled(vertices, 0.0F);
  }
  return roughness.edit_on(here);
}

}  // namespace

void include_offsets(Here /*on*/, const MeshView& mesh, const Buckets<Neighbour>& conductances,
                     std::span<const double> values, double scale, Mirrored<float>& roughness) {
  const Placed<double> placed(here, values);
  const OffsetAt offset_at{mesh.points, conductances.on(here), placed.data()};
  float* const rough = to_raise(roughness, mesh.vertex_count);
  bulk::for_each(
      mesh.vertex_count, SURFHEAT_LAMBDA(Index vertex) {
        const Offset offset = offset_at(vertex);
        if (const double found = scale * (offset.found - offset.linear); std::isfinite(found)) {
          rough[vertex] = std::max(rough[vertex], static_cast<float>(found));
        }
      });
}

void include_steps(Here /*on*/, const MeshView& mesh, const Buckets<Neighbour>& conductances,
                   std::span<const double> values, Mirrored<float>& roughness) {
  const Placed<double> placed(here, values);
  const OffsetAt offset_at{mesh.points, conductances.on(here), placed.data()};
  const Mirrored<double> all = bulk::tabulate<double>(
      mesh.vertex_count, SURFHEAT_LAMBDA(Index vertex) { return offset_at(vertex).found; });
  const double* const offsets = all.on(here);
  float* const rough = to_raise(roughness, mesh.vertex_count);
  bulk::for_each(
      mesh.vertex_count, SURFHEAT_LAMBDA(Index vertex) {
        const double own = offsets[vertex];
        double step = -1;
        for (const auto& [other, weight] : offset_at.neighbours[vertex]) {
          if (own > 0 && offsets[other] > 0 &&
              offset_at.values[other] == offset_at.values[vertex]) {
            step = std::max(step, std::abs(offsets[other] - own));
          }
        }
        rough[vertex] =
            std::max(rough[vertex], static_cast<float>(step < 0 ? own : std::min(2 * step, own)));
      });
}

void spread_roughness(Here /*on*/, const Buckets<Neighbour>& conductances,
                      Mirrored<float>& roughness) {
  for (int ring = 0; ring < 3 && !roughness.empty(); ++ring) {
    const BucketsView<const Neighbour> neighbours = conductances.on(here);
    const float* const rough = roughness.on(here);
    roughness = bulk::tabulate<float>(
        count_of(roughness), SURFHEAT_LAMBDA(Index vertex) {
          float most = rough[vertex];
          for (const Neighbour& neighbour : neighbours[vertex]) {
            most = std::max(most, 0.7F * rough[neighbour.vertex]);
          }
          return most;
        });
  }
}

}  // namespace surfheat
