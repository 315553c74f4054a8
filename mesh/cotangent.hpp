#pragma once

#include <span>
#include <vector>

#include "core/buckets.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

struct Neighbour {
  Index vertex = 0;
  double weight = 0;
};

/// Linear finite elements with lumped mass. The Laplace-Beltrami operator at vertex i is
///
///     (1 / area[i]) * sum over neighbours j of weight_ij * (u[j] - u[i]),
///
/// which is negative semi-definite: the stiffness matrix K has K_ij = -weight_ij, and rows that sum
/// to zero.
/// Pinkall and Polthier, "Computing Discrete Minimal Surfaces and Their Conjugates", 1993.
struct CotangentOperator {
  /// For each vertex, its neighbours in rising order. weight_ij is half the sum of the cotangents
  /// of the angles that face the edge, and equals weight_ji bit for bit.
  Buckets<Neighbour> neighbours;
  /// The lumped mass, in the mesh's unit squared. It sums to the mesh's area.
  std::vector<double> area;
};

/// A triangle known by its edge lengths alone: `lengths[k]` faces corner `vertices[k]`.
struct IntrinsicTriangle {
  Triangle vertices{};
  std::array<double, 3> lengths{};
  /// Scales its weights and its area: one half on each sheet of a double cover.
  double share = 1;
};

using IntrinsicTriangles = RawVector<IntrinsicTriangle>;

/// Times its share. Zero for a triangle that is flat to rounding, and so adds nothing.
double intrinsic_area(const IntrinsicTriangle& triangle);

/// What a triangle with area adds to the weight of the edge that faces `corner`.
double edge_weight(const IntrinsicTriangle& triangle, int corner);

/// The triangles around each vertex, from which each vertex can gather its sums on its own. A
/// vertex may stand at several corners of one triangle.
struct Stars {
  /// Each triangle's `intrinsic_area`.
  RawVector<double> areas;
  /// At each vertex, the corners of the triangles with area, rising: 3 t + k is corner k of t.
  Buckets<Index> corners;

  /// A third of the area of each of a vertex's triangles, times `density(triangle)`.
  template <class Density>
  double lumped(Index vertex, const Density& density) const {
    double sum = 0;
    for (const Index corner : corners[vertex]) {
      sum += areas[corner / 3] * density(corner / 3);
    }
    return sum / 3;
  }
};

Stars stars_of(Index vertex_count, const IntrinsicTriangles& triangles);

/// As `CotangentOperator::neighbours`. `factors` multiply the weights: there is one for all
/// triangles, or one for each.
Buckets<Neighbour> cotangent_weights(const IntrinsicTriangles& triangles, const Stars& stars,
                                     std::span<const double> factors);

CotangentOperator cotangent_operator(Index vertex_count, const IntrinsicTriangles& triangles);

/// On the mesh's own triangles, so an edge that is not Delaunay gets a negative weight.
CotangentOperator cotangent_operator(const TriangleMesh& mesh);

/// K_ii / M_ii for each vertex, per unit squared, and zero where it has no area. The stiffest
/// vertex sets the cost of explicit steps.
std::vector<double> vertex_stiffness(const CotangentOperator& cotangent);

}  // namespace surfheat
