#include "tests/mask/surface_checks.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SparseCholesky>
#include <algorithm>

#include "mesh/cotangent.hpp"

namespace surfheat::test {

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
