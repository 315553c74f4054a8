#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "mesh/cotangent.hpp"

namespace surfheat::test {

using Field = std::function<double(const Vec3&)>;

inline std::mt19937 seeded(int seed) {
  return std::mt19937(seed);
}

/// Uniform in [-1, 1), and the same with any standard library.
double random_signed(std::mt19937& random);

/// Every triangle gets vertices of its own, as in an STL file.
TriangleMesh soup_of(const TriangleMesh& mesh);

TriangleMesh moved(TriangleMesh mesh, const std::function<Vec3(const Vec3&)>& move);
TriangleMesh shifted(TriangleMesh mesh, const Vec3& offset);
TriangleMesh inverted(TriangleMesh mesh);
TriangleMesh randomly_wound(TriangleMesh mesh, std::mt19937& random);
TriangleMesh combined(TriangleMesh first, const TriangleMesh& second);

/// The unit square in `cells` x `cells`, with vertices moved at random but not off their side.
TriangleMesh jittered_square(int cells, std::mt19937& random);

/// Random triangles among a few points, some of which coincide or lie on one line.
TriangleMesh random_junk(std::mt19937& random);

/// (K u) at one vertex.
double outflow(const CotangentOperator& cotangent, const TriangleMesh& mesh, const Field& field,
               Index vertex);

/// u K u / u M u: the rate at which the field decays, if it is an eigenfunction.
double decay_rate(const CotangentOperator& cotangent, const TriangleMesh& mesh, const Field& field);

/// Whether `delaunay_operator` keeps its promises on the mesh: finite symmetric weights that are
/// negative only by rounding before it clamps them, positive masses that sum to the area within
/// `area_tolerance`, and heat that reaches all of each part.
::testing::AssertionResult conducts_soundly(const TriangleMesh& clean, double area_tolerance);

}  // namespace surfheat::test
