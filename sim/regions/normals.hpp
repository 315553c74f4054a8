#pragma once

#include <span>
#include <vector>

#include "core/buckets.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "sim/model/instruction.hpp"

namespace surfheat::region {

bool uses_normal(std::span<const Instruction> code);

/// The unit normals that expressions see on a clean mesh.
class Normals {
 public:
  /// The triangles at a vertex that no sharp fold parts.
  struct Sheet {
    Vec3 normal;
    /// Of the area around the vertex.
    double share = 0;
  };
  static constexpr int most_sheets = 4;

  explicit Normals(const CleanMesh& clean);

  const Vec3& of_triangle(Index triangle) const { return of_triangle_[triangle]; }
  /// The largest first. Away from folds there is one.
  std::span<const Sheet> sheets_at(Index vertex) const { return sheets_[vertex]; }
  const Vec3& of_vertex(Index vertex) const { return sheets_[vertex].front().normal; }

 private:
  RawVector<Vec3> of_triangle_;
  Buckets<Sheet> sheets_;
};

}  // namespace surfheat::region
