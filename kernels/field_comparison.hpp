#pragma once

#include <vector>

#include "core/index.hpp"
#include "core/vec3.hpp"

namespace surfheat {

/// A point of a mesh, as a blend of three vertices.
struct VertexBlend {
  Index vertices[3];
  Vec3 weights;

  /// One component of a field that has `components` numbers a vertex. A vertex without weight does
  /// not count, so its NaN does not spread; and a uniform field gives its value exactly.
  SURFHEAT_HOST_DEVICE double of(const double* field, int components, int component) const {
    const auto at = [&](int corner) {
      return field[static_cast<long long>(vertices[corner]) * components + component];
    };
    const int side = weights.x >= weights.y ? 0 : 1;
    const int heaviest = weights[side] >= weights.z ? side : 2;
    const double base = at(heaviest);
    double value = base;
    for (int corner = 0; corner < 3; ++corner) {
      if (corner != heaviest && weights[corner] != 0) {
        value += weights[corner] * (at(corner) - base);
      }
    }
    return value;
  }
};

/// How the vertices of a mesh A meet a mesh B.
struct VertexMatching {
  /// The area of each of A's vertices; 0 for one that is left out.
  std::vector<double> areas;
  /// Where each of A's vertices lies on B. Empty if B has the same vertices.
  std::vector<VertexBlend> partners;
};

/// Of the difference d = A - B, over the vertices where both have a value. For a vector field, d is
/// the length of the difference.
struct DifferenceSums {
  double area = 0;
  /// Of area x d, and of area x d^2.
  double sum = 0;
  double squares = 0;
  /// The greatest |d|, and the first vertex that has it.
  double max = -1;
  Index max_vertex = no_index;
  /// Vertices where just one of the two has a value.
  Index one_sided = 0;
};

/// A VertexMatching in a device's memory, for one pair of fields after another.
class FieldComparison {
 public:
  virtual ~FieldComparison() = default;

  /// Each field has `components` numbers for each vertex of its own mesh. If `difference` is given,
  /// it receives A - B in the form of `a`, with NaN at the vertices that are left out.
  virtual DifferenceSums compare(const std::vector<double>& a, const std::vector<double>& b,
                                 int components, std::vector<double>* difference) = 0;
};

}  // namespace surfheat
