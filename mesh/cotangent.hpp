#pragma once

#include <vector>

#include "mesh/weights.hpp"

namespace surfheat {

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

CotangentOperator cotangent_operator(Index vertex_count, const IntrinsicTriangles& triangles,
                                     Processor processor = {});

/// On the mesh's own triangles, so an edge that is not Delaunay gets a negative weight.
CotangentOperator cotangent_operator(const TriangleMesh& mesh);

/// K_ii / M_ii for each vertex, per unit squared, and zero where it has no area. The stiffest
/// vertex sets the cost of explicit steps.
std::vector<double> vertex_stiffness(const CotangentOperator& cotangent);

}  // namespace surfheat
