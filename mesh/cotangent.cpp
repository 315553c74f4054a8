#include "mesh/cotangent.hpp"

#include "core/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

CotangentOperator unit_operator(Processor processor, Index vertex_count,
                                const IntrinsicTriangles& triangles, Mirrored<double> areas) {
  constexpr std::array one{1.0};
  const Stars stars = stars_of(processor, vertex_count, triangles, std::move(areas));
  return {cotangent_weights(processor, triangles, stars, one),
          lumped_areas(processor, stars, one).to_vector()};
}

}  // namespace

CotangentOperator cotangent_operator(Index vertex_count, const IntrinsicTriangles& triangles,
                                     Processor processor) {
  return unit_operator(processor, vertex_count, triangles, intrinsic_areas(processor, triangles));
}

CotangentOperator cotangent_operator(const TriangleMesh& mesh) {
  const IntrinsicTriangles triangles = tabulate(mesh.triangle_count(), [&](Index i) {
    return IntrinsicTriangle{.vertices = mesh.triangles[i],
                             .lengths = side_lengths(mesh.corners(i))};
  });
  // Corners tell a flat triangle more surely than lengths do.
  const auto area = [&](Index i) {
    return counted_area(triangles[i].lengths, triangle_area(mesh.corners(i)));
  };
  return unit_operator({}, mesh.vertex_count(), triangles, tabulate(mesh.triangle_count(), area));
}

std::vector<double> vertex_stiffness(const CotangentOperator& cotangent) {
  std::vector<double> stiffness(cotangent.area.size());
  parallel_for(count_of(stiffness), [&](Index vertex) {
    for (const Neighbour& neighbour : cotangent.neighbours[vertex]) {
      stiffness[vertex] += neighbour.weight / cotangent.area[vertex];
    }
  });
  return stiffness;
}

}  // namespace surfheat
