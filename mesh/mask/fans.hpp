#pragma once

#include <span>
#include <vector>

#include "mesh/buckets.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The triangles around each vertex, as the edges that face it: {a, b} stands for the triangle
/// {vertex, a, b}. It is built in parallel, and quickly where triangles that are near in the list
/// use vertices that are near in theirs, as in `mesh_voxels`.
class Fans {
 public:
  explicit Fans(const TriangleMesh& mesh);

  std::span<const Edge> operator[](Index vertex) const {
    return blocks_[vertex / block_size][vertex % block_size];
  }

 private:
  static constexpr Index block_size = 1 << 15;

  std::vector<Buckets<Edge>> blocks_;
};

}  // namespace surfheat
