#pragma once

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "mesh/triangle_mesh.hpp"

namespace surfheat::test {

/// Whether the triangles at each vertex form one closed fan that winds one way.
::testing::AssertionResult is_closed_manifold(const TriangleMesh& mesh);

/// The three lowest non-zero eigenvalues of the cotangent Laplacian on a mesh near a sphere.
std::array<double, 3> slowest_decay_rates(const TriangleMesh& mesh);

}  // namespace surfheat::test
