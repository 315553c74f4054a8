#include "analysis/principal_axes.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// The integrals over a surface of 1, of the position p, and of p p^T.
struct Moments {
  double area = 0;
  Eigen::Vector3d first = Eigen::Vector3d::Zero();
  Eigen::Matrix3d second = Eigen::Matrix3d::Zero();

  Moments operator+(const Moments& other) const {
    return {area + other.area, first + other.first, second + other.second};
  }
};

Moments moments_of(const std::array<Vec3, 3>& corners, const Vec3& origin) {
  Eigen::Matrix3d points;
  for (int i = 0; i < 3; ++i) {
    const Vec3 point = corners[i] - origin;
    points.col(i) = Eigen::Vector3d(point.x, point.y, point.z);
  }
  const double area = triangle_area(corners);
  const Eigen::Vector3d sum = points.rowwise().sum();
  return {area, area / 3 * sum, area / 12 * (points * points.transpose() + sum * sum.transpose())};
}

}  // namespace

std::array<PrincipalAxis, 3> principal_axes(const TriangleMesh& mesh) {
  const Vec3 origin = mesh.corners(0)[0];
  // Runs of neighbours are quicker to read than single triangles.
  constexpr Index run_size = 16;
  constexpr Index enough_triangles = 1 << 16;
  const Index stride = std::max(mesh.triangle_count() / enough_triangles, 1);
  const Moments total = parallel_sum(mesh.triangle_count() / stride, [&](Index i) {
    return moments_of(mesh.corners(i / run_size * run_size * stride + i % run_size), origin);
  });
  const double per_area = total.area > 0 ? 1 / total.area : 0;
  const Eigen::Vector3d mean = per_area * total.first;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(per_area * total.second - mean * mean.transpose());

  std::array<PrincipalAxis, 3> axes;
  for (int i = 0; i < 3; ++i) {
    const Eigen::Vector3d direction = solver.eigenvectors().col(i);
    axes[i] = {{direction.x(), direction.y(), direction.z()},
               std::sqrt(std::max(solver.eigenvalues()[i], 0.0))};
  }
  return axes;
}

}  // namespace surfheat
