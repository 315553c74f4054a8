#pragma once

#include <random>

#include "mesh/triangle_mesh.hpp"

namespace surfheat::test {

/// Uniform in the cube that reaches so far from the origin along each axis.
Vec3 random_point(std::mt19937& random, double reach);

/// Triangles of every size, slivers among them, and forty copies of one.
TriangleMesh random_soup(std::mt19937& random, Index count = 600);

}  // namespace surfheat::test
