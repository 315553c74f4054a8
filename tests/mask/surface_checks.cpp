#include "tests/mask/surface_checks.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SparseCholesky>
#include <algorithm>

#include "mesh/cotangent.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "tests/support/solids.hpp"

namespace surfheat::test {
namespace {

/// A physical displacement, in voxels along each axis.
Vec3 in_voxels(const ImageGrid& grid, const Vec3& step) {
  const auto [a, b, c] = grid.axes;
  return Vec3{dot(step, cross(b, c)), dot(step, cross(c, a)), dot(step, cross(a, b))} /
         grid.signed_voxel_volume();
}

EnclosedVolume volume_of_voxels(const Mask& mask) {
  double count = 0;
  Vec3 sum;
  for (int k = 0; k < mask.grid.size[2]; ++k) {
    for (int j = 0; j < mask.grid.size[1]; ++j) {
      for (int i = 0; i < mask.grid.size[0]; ++i) {
        const double inside = mask.inside[mask.grid.offset(i, j, k)];
        count += inside;
        sum += {inside * i, inside * j, inside * k};
      }
    }
  }
  return {count * std::abs(mask.grid.signed_voxel_volume()), mask.grid.position(sum / count)};
}

double longest_move(const ImageGrid& grid, const TriangleMesh& raw, const TriangleMesh& smooth) {
  double longest = 0;
  for (Index vertex = 0; vertex < raw.vertex_count(); ++vertex) {
    const auto [x, y, z] = in_voxels(grid, smooth.points[vertex] - raw.points[vertex]);
    longest = std::max({longest, std::abs(x), std::abs(y), std::abs(z)});
  }
  return longest;
}

double greatest_area_loss(const TriangleMesh& raw, const TriangleMesh& smooth) {
  const Parts parts = find_parts(raw);
  const std::vector<double> before = part_areas(raw, parts);
  const std::vector<double> after = part_areas(smooth, parts);
  double loss = 0;
  for (Index part = 0; part < parts.count; ++part) {
    loss = std::max(loss, 1 - after[part] / before[part]);
  }
  return loss;
}

/// Counted in index space, where a staircase's triangles have their natural shapes.
int turned_triangles(const ImageGrid& grid, const TriangleMesh& raw, const TriangleMesh& smooth) {
  int turned = 0;
  for (Index triangle = 0; triangle < raw.triangle_count(); ++triangle) {
    const auto normal = [&](const TriangleMesh& mesh) {
      const auto [a, b, c] = mesh.corners(triangle);
      return cross(in_voxels(grid, b - a), in_voxels(grid, c - a));
    };
    turned += dot(normal(raw), normal(smooth)) > 0 ? 0 : 1;
  }
  return turned;
}

}  // namespace

::testing::AssertionResult is_closed_manifold(const TriangleMesh& mesh) {
  const Buckets<Edge> far_edges(mesh.vertex_count(), [&](const auto& put) {
    for (const auto& [a, b, c] : mesh.triangles) {
      put(a, {b, c});
      put(b, {c, a});
      put(c, {a, b});
    }
  });
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const auto fan = far_edges[vertex];
    std::size_t steps = 0;
    auto edge = fan.begin();
    while (edge != fan.end() && steps <= fan.size() && (steps == 0 || edge != fan.begin())) {
      edge = std::ranges::find(fan, (*edge)[1], [](const Edge& next) { return next[0]; });
      ++steps;
    }
    if (fan.size() < 3 || edge != fan.begin() || steps != fan.size()) {
      return ::testing::AssertionFailure() << "no single closed fan at vertex " << vertex;
    }
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult smoothing_keeps_the_object(const Mask& mask) {
  const TriangleMesh raw = extract_surface(mask, {.smooth = false}).mesh;
  const TriangleMesh smooth = extract_surface(mask, {}).mesh;
  if (smooth.vertex_count() != raw.vertex_count() || smooth.triangles != raw.triangles) {
    return ::testing::AssertionFailure() << "smoothing changed more than positions";
  }
  struct Limit {
    const char* name;
    double value;
    double most;
  };
  const EnclosedVolume voxels = volume_of_voxels(mask);
  const EnclosedVolume solid = enclosed_volume(smooth);
  for (const auto& [name, value, most] : {
           Limit{"the volume's error", std::abs(solid.volume / voxels.volume - 1), 0.02},
           Limit{"the centroid's shift",
                 norm(in_voxels(mask.grid, solid.centroid - voxels.centroid)), 0.25},
           Limit{"a part's loss of area", greatest_area_loss(raw, smooth), 0.5},
           Limit{"the stiffness ratio", stiffness_ratio(smooth), 8},
           Limit{"the longest move", longest_move(mask.grid, raw, smooth), 1},
           Limit{"the number of turned triangles", 1.0 * turned_triangles(mask.grid, raw, smooth),
                 0},
       }) {
    if (!(value <= most)) {
      return ::testing::AssertionFailure() << name << " is " << value << ", over " << most;
    }
  }
  return is_closed_manifold(smooth);
}

double stiffness_ratio(const TriangleMesh& mesh) {
  std::vector<double> stiffness = vertex_stiffness(cotangent_operator(mesh));
  const auto median = stiffness.begin() + (mesh.vertex_count() - 1) / 2;
  std::ranges::nth_element(stiffness, median);
  return std::ranges::max(stiffness) / *median;
}

std::array<double, 3> slowest_decay_rates(const TriangleMesh& mesh) {
  const CotangentOperator cotangent = cotangent_operator(mesh);
  const Index count = mesh.vertex_count();
  const Eigen::VectorXd mass = Eigen::VectorXd::Map(cotangent.area.data(), count);
  std::vector<Eigen::Triplet<double>> entries;
  Eigen::MatrixX3d modes(count, 3);
  for (Index vertex = 0; vertex < count; ++vertex) {
    for (const auto& [other, weight] : cotangent.neighbours[vertex]) {
      entries.emplace_back(vertex, other, -weight);
      entries.emplace_back(vertex, vertex, weight);
    }
    const Vec3& point = mesh.points[vertex];
    modes.row(vertex) << point.x, point.y, point.z;
  }
  Eigen::SparseMatrix<double> stiffness(count, count);
  stiffness.setFromTriplets(entries.begin(), entries.end());

  // Inverse iteration, from the sphere's own modes x, y and z. The next modes decay three times as
  // fast, so each round leaves a ninth of the error in the rates.
  Eigen::SparseMatrix<double> pinned = stiffness;
  pinned.coeffRef(0, 0) += 1;
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver(pinned);
  const auto remove_mean = [&] {
    modes.rowwise() -= (mass.transpose() * modes / mass.sum()).eval();
  };
  remove_mean();
  for (int round = 0; round < 4; ++round) {
    modes = solver.solve((mass.asDiagonal() * modes).eval());
    remove_mean();
  }
  const Eigen::Matrix3d energy = modes.transpose() * (stiffness * modes);
  const Eigen::Matrix3d weight = modes.transpose() * mass.asDiagonal() * modes;
  const Eigen::Vector3d rates =
      Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::Matrix3d>(energy, weight).eigenvalues();
  return {rates[0], rates[1], rates[2]};
}

}  // namespace surfheat::test
