#include "mesh/octree_builder.hpp"

#include <algorithm>
#include <cmath>

#include "core/call_scope.hpp"
#include "core/fallback.hpp"
#include "kernels/octree.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_levels.hpp"

namespace surfheat {
namespace {

double squared_distance(const Bounds& box, const Vec3& point) {
  return squared_norm(point - Vec3{std::clamp(point.x, box.min.x, box.max.x),
                                   std::clamp(point.y, box.min.y, box.max.y),
                                   std::clamp(point.z, box.min.z, box.max.z)});
}

/// Keeps the runs of triangles whose box is no farther from some query than a sample of the
/// vertices is.
std::vector<Index> triangles_near(const TriangleMesh& mesh, const std::vector<Vec3>& queries) {
  constexpr std::size_t run_size = 64;
  struct Run {
    Bounds box;
    Vec3 vertex;
  };
  RawVector<Run> runs(chunk_count(mesh.triangles.size(), run_size));
  parallel_chunks(mesh.triangles.size(), run_size, [&](std::size_t begin, std::size_t end) {
    Bounds box;
    for (std::size_t triangle = begin; triangle < end; ++triangle) {
      box.include(bounds_of(mesh.corners(static_cast<Index>(triangle))));
    }
    runs[begin / run_size] = {box, mesh.points[mesh.triangles[begin][0]]};
  });
  BoolArray is_near(runs.size());
  const auto mark_near = [&](std::size_t query) {
    double reach = HUGE_VAL;
    for (const Run& run : runs) {
      reach = std::min(reach, squared_norm(queries[query] - run.vertex));
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (squared_distance(runs[i].box, queries[query]) <= reach) {
        set_shared(is_near[i]);
      }
    }
  };
  parallel_for(queries.size(), mark_near, 1);
  return indices_where(mesh.triangle_count(), [&](Index i) { return is_near[i / run_size]; });
}

}  // namespace

Octree build_octree(const TriangleMesh& mesh, Processor processor) {
  return on_gpu_if_it_fits(processor, notices_of_call(), [&](Processor where) {
    return grow_octree(where, PlacedMesh(where, mesh).view());
  });
}

Octree build_octree_near(const TriangleMesh& mesh, const std::vector<Vec3>& queries) {
  // Each query looks at every run, so for very many the whole tree is quicker.
  constexpr std::size_t many_queries = 1000;
  if (queries.size() > many_queries) {
    return build_octree(mesh);
  }
  const std::vector<Index> near = triangles_near(mesh, queries);
  // Below, each corner gets a vertex of its own, which pays only for a small share of the mesh.
  if (near.empty() || near.size() > mesh.triangles.size() / 4) {
    return build_octree(mesh);
  }
  TriangleMesh part;
  part.points.resize(3 * near.size());
  part.triangles.resize(near.size());
  parallel_for(count_of(near), [&](Index i) {
    const Index first = 3 * i;
    part.triangles[i] = {first, first + 1, first + 2};
    std::ranges::copy(mesh.corners(near[i]), part.points.begin() + first);
  });
  Octree tree = build_octree(part);
  parallel_for(near.size(),
               [&](std::size_t i) { tree.triangles[i].id = near[tree.triangles[i].id]; });
  return tree;
}

}  // namespace surfheat
