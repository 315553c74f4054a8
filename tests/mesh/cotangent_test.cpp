#include "mesh/cotangent.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "mesh/shapes.hpp"

namespace surfheat {
namespace {

using std::numbers::sqrt3;

constexpr double rounding = 1e-14;

double weight(const CotangentOperator& cotangent, Index from, Index to) {
  for (const Neighbour& neighbour : cotangent.neighbours[from]) {
    if (neighbour.vertex == to) {
      return neighbour.weight;
    }
  }
  ADD_FAILURE() << "no edge from " << from << " to " << to;
  return 0;
}

TEST(Cotangent, HalfAnEquilateralTriangleHasTheCotangentsOfItsAngles) {
  const TriangleMesh mesh{{{0, 0, 0}, {sqrt3, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
  for (const CotangentOperator& cotangent :
       {cotangent_operator(mesh),
        cotangent_operator(3, RawVector<IntrinsicTriangle>{{{0, 1, 2}, 1, {2, 1, sqrt3}}})}) {
    EXPECT_NEAR(weight(cotangent, 1, 2), 0, rounding);
    EXPECT_NEAR(weight(cotangent, 0, 2), sqrt3 / 2, rounding);
    EXPECT_NEAR(weight(cotangent, 1, 0), 1 / sqrt3 / 2, rounding);
    EXPECT_NEAR(cotangent.area[1], sqrt3 / 6, rounding);
  }
}

TEST(Cotangent, GridGivesTheFivePointStencil) {
  const double dx = 0.5;
  const double dy = 2;
  const CotangentOperator cotangent = cotangent_operator(make_rectangle(2 * dx, 2 * dy, 2, 2));
  EXPECT_NEAR(weight(cotangent, 4, 3), dy / dx, rounding);
  EXPECT_NEAR(weight(cotangent, 4, 7), dx / dy, rounding);
  EXPECT_NEAR(weight(cotangent, 4, 8), 0, rounding);
  EXPECT_NEAR(vertex_stiffness(cotangent)[4], 2 / (dx * dx) + 2 / (dy * dy), rounding);
  EXPECT_TRUE(std::ranges::is_sorted(cotangent.neighbours[4], {}, &Neighbour::vertex));
}

TEST(Cotangent, ObtuseAngleGivesANegativeWeight) {
  const TriangleMesh mesh{{{-sqrt3, 0, 0}, {sqrt3, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
  EXPECT_NEAR(weight(cotangent_operator(mesh), 0, 1), -1 / sqrt3 / 2, rounding);
}

TEST(Cotangent, FlatTrianglesAndUnusedVerticesGetNothing) {
  const TriangleMesh mesh{{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {5, 5, 5}}, {{0, 1, 2}, {0, 0, 1}}};
  const CotangentOperator cotangent = cotangent_operator(mesh);
  EXPECT_EQ(cotangent.neighbours.item_count(), 0);
  EXPECT_EQ(cotangent.area, std::vector<double>(4));
  EXPECT_EQ(vertex_stiffness(cotangent), std::vector<double>(4));
}

TEST(Cotangent, VertexMayStandAtTwoCornersOfAHalfShareTriangle) {
  const CotangentOperator cotangent =
      cotangent_operator(2, RawVector<IntrinsicTriangle>{{{0, 1, 1}, 0.5, {1, 1, 1}}});
  ASSERT_EQ(cotangent.neighbours.item_count(), 2);
  EXPECT_NEAR(weight(cotangent, 0, 1), 1 / sqrt3 / 2, rounding);
  EXPECT_EQ(weight(cotangent, 0, 1), weight(cotangent, 1, 0));
  EXPECT_NEAR(cotangent.area[1], sqrt3 / 12, rounding);
}

/// The Rayleigh quotient of the spherical harmonic xy, less its eigenvalue of 6.
double eigenvalue_error(int subdivisions) {
  const TriangleMesh sphere = make_sphere(subdivisions);
  const CotangentOperator cotangent = cotangent_operator(sphere);
  const auto field = [&](Index vertex) {
    return sphere.points[vertex].x * sphere.points[vertex].y;
  };
  double energy = 0;
  double mass = 0;
  for (Index vertex = 0; vertex < sphere.vertex_count(); ++vertex) {
    mass += cotangent.area[vertex] * field(vertex) * field(vertex);
    for (const auto& [other, edge_weight] : cotangent.neighbours[vertex]) {
      energy += edge_weight * field(vertex) * (field(vertex) - field(other));
    }
  }
  return energy / mass - 6;
}

TEST(Cotangent, EigenvalueOnASphereConvergesAtSecondOrder) {
  // The next term is of fourth order: a few percent of the error at these sizes.
  EXPECT_NEAR(eigenvalue_error(3) / eigenvalue_error(4), 4, 0.1);
}

}  // namespace
}  // namespace surfheat
