#include <map>
#include <numeric>
#include <set>

#include "core/call_scope.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/glued_triangles.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "mesh/repair/join.hpp"
#include "mesh/repair/shells.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/shapes.hpp"
#include "tests/repair/bad_meshes.hpp"
#include "tests/support/solids.hpp"

namespace surfheat::test {
namespace {

/// The threaded repairs against plain serial ones, on meshes that span several chunks.
class Threaded : public testing::TestWithParam<int> {
 protected:
  const CallScope threads{GetParam()};

  Index random_below(Index limit) { return static_cast<Index>(random() % limit); }

  std::mt19937 random = seeded(8);
};
INSTANTIATE_TEST_SUITE_P(, Threaded, testing::Values(1, 7));

GluedTriangles glued_from(const TriangleMesh& mesh) {
  GluedTriangles glued(tabulate(mesh.triangle_count(),
                                [&](Index i) {
                                  return IntrinsicTriangle{mesh.triangles[i], 1,
                                                           side_lengths(mesh.corners(i))};
                                }),
                       filled(3 * mesh.triangles.size(), SideLink{}));
  const EdgeRings rings(mesh);
  for (Index side = 0; side < rings.side_count(); ++side) {
    if (rings.twin(side) > side) {
      glued.glue(side, rings.twin(side));
    }
  }
  return glued;
}

/// Sweeps over the sides until none needs a flip. Returns how many it made.
int flip_plainly(GluedTriangles& glued, double margin) {
  int flips = 0;
  for (int before = -1; std::exchange(before, flips) != flips;) {
    for (Index side = 0; side < glued.side_count(); ++side) {
      if (glued.needs_flip(side, margin)) {
        glued.flip(side);
        ++flips;
      }
    }
  }
  return flips;
}

TEST_P(Threaded, RoundsOfFlipsGiveTheWeightsOfPlainFlips) {
  constexpr double margin = 1e-12;
  const auto shear = [](const Vec3& p) { return Vec3{p.x + 2.3 * p.y, 0.5 * p.y, p.x * p.x}; };
  const TriangleMesh mesh = randomly_wound(moved(jittered_square(100, random), shear), random);
  GluedTriangles plain = glued_from(mesh);
  const int flips = flip_plainly(plain, margin);
  std::map<Edge, double> expected;
  for (const IntrinsicTriangle& triangle : plain.triangles()) {
    for (int k = 0; k < 3; ++k) {
      expected[undirected(side_ends(triangle.vertices, k))] += edge_weight(triangle, k);
    }
  }

  GluedTriangles glued = glued_from(mesh);
  const Mirrored<Index> due = glued.flip_in_rounds({}, margin);
  for (Index side = 0; side < glued.side_count(); ++side) {
    ASSERT_TRUE(!glued.needs_flip(side, margin) || std::ranges::count(due, side) > 0 ||
                std::ranges::count(due, glued.twin(side)) > 0);
  }
  EXPECT_LT(flip_plainly(glued, margin), flips / 4);
  const Buckets<Neighbour> rows =
      cotangent_operator(mesh.vertex_count(), glued.triangles()).neighbours;
  ASSERT_EQ(rows.item_count(), 2 * expected.size());
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    for (const auto& [other, weight] : rows[vertex]) {
      // Other orders of flips round the lengths otherwise, and the rim keeps its slivers.
      ASSERT_NEAR(weight, expected.at(undirected({vertex, other})), 1e-9 * (1 + std::abs(weight)));
    }
  }
}

TEST_P(Threaded, RepeatsAndRingsAreThoseOfAMap) {
  constexpr Index vertex_count = 9000;
  std::vector<Triangle> triangles(30'000);
  for (Triangle& triangle : triangles) {
    const Index lowest = random_below(vertex_count - 4);
    triangle = {lowest, lowest + 1 + random_below(2), lowest + 3 + random_below(2)};
    std::ranges::shuffle(triangle, random);
  }
  const BoolArray repeats = find_repeats(vertex_count, triangles);
  std::set<std::set<Index>> seen;
  std::map<Edge, std::vector<Index>> sides_on;
  for (Index i = 0; i < count_of(triangles); ++i) {
    ASSERT_EQ(repeats[i], !seen.emplace(triangles[i].begin(), triangles[i].end()).second);
    for (Index side = 3 * i; side < 3 * i + 3; ++side) {
      sides_on[undirected(side_ends(triangles, side))].push_back(side);
    }
  }
  const EdgeRings rings(vertex_count, triangles);
  for (const auto& [edge, sides] : sides_on) {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      ASSERT_EQ(rings.next(sides[i]), sides[(i + 1) % sides.size()]);
    }
  }
}

TEST_P(Threaded, JoinsAreThoseOfComparingAllPairs) {
  constexpr double tolerance = 1.2;
  TriangleMesh mesh;
  // On a lattice, so that some points are equal, some near, and some alone.
  for (Index i = 0; i < 9000; ++i) {
    const double zero = i % 2 == 0 ? 0.0 : -0.0;
    mesh.points.push_back({1.0 * random_below(170), 1.0 * random_below(170), zero});
    mesh.triangles.push_back({i, i / 2, i / 3});
  }
  std::vector<Index> expected(mesh.points.size(), no_index);
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const bool leads = expected[vertex] == no_index;
    for (Index other = vertex; leads && other < mesh.vertex_count(); ++other) {
      if (expected[other] == no_index &&
          squared_norm(mesh.points[other] - mesh.points[vertex]) <= tolerance * tolerance) {
        expected[other] = vertex;
      }
    }
  }
  EXPECT_TRUE(std::ranges::equal(join_vertices(mesh, tolerance).leader, expected));
}

TEST_P(Threaded, ShuffledBallsAreEachOneOutwardShell) {
  const TriangleMesh ball = make_sphere(3);
  TriangleMesh balls;
  for (int i = 0; i < 9; ++i) {
    const TriangleMesh next = shifted(ball, {3.0 * i, 0, 0});
    const std::array windings{next, inverted(next), randomly_wound(next, random)};
    balls = combined(std::move(balls), windings[i % 3]);
  }
  std::ranges::shuffle(balls.triangles, random);
  const Shells shells = oriented_shells(balls);
  ASSERT_EQ(shells.list.size(), 9);
  for (const Shell& shell : shells.list) {
    // The rounding of a sum of a thousand terms.
    EXPECT_NEAR(shell.area, surface_area(ball), 1e-12);
    EXPECT_NEAR(shell.volume, enclosed_volume(ball).volume, 1e-12);
  }
  for (Index i = 0; i < balls.triangle_count(); ++i) {
    const Vec3 place = triangle_centroid(balls.corners(i));
    const Vec3 outward = place - Vec3{3 * std::round(place.x / 3), 0, 0};
    ASSERT_EQ(shells.reversed[i], dot(area_vector(balls.corners(i)), outward) < 0);
  }
}

}  // namespace
}  // namespace surfheat::test
