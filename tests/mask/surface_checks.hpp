#pragma once

#include <gtest/gtest.h>

#include <array>

#include "mesh/mask/selection.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat::test {

/// Whether the triangles at each vertex form one closed fan that winds one way.
::testing::AssertionResult is_closed_manifold(const TriangleMesh& mesh);

/// Whether the smoothed surface keeps every promise of docs/surfaces.md but those about balls, and
/// no triangle faces against its unsmoothed self.
::testing::AssertionResult smoothing_keeps_the_object(const Mask& mask);

/// The greatest vertex stiffness, as a multiple of the median.
double stiffness_ratio(const TriangleMesh& mesh);

/// The three lowest non-zero eigenvalues of the cotangent Laplacian on a mesh near a sphere.
std::array<double, 3> slowest_decay_rates(const TriangleMesh& mesh);

}  // namespace surfheat::test
