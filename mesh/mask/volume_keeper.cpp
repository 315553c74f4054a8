#include "mesh/mask/volume_keeper.hpp"

#include <Eigen/Cholesky>

#include "kernels/parallel.hpp"

namespace surfheat {
namespace {

/// A part's volume, which is negative for a cavity, and the integral of position over it.
struct Moments {
  double volume = 0;
  Vec3 first;

  Moments operator+(const Moments& other) const {
    return {volume + other.volume, first + other.first};
  }
};

/// Of the voxels in a closed part: the divergence theorem, summed over their exposed faces.
Moments voxel_moments(const Staircase& staircase, std::span<const Index> vertices) {
  return parallel_sum(vertices.size(), [&](std::size_t i) {
    const Vec3& centre = staircase.points[vertices[i]];
    Moments flux;
    if (!is_hub(centre)) {
      const VoxelFace face = face_at(staircase.mask, centre);
      flux.volume = face.outward * centre[face.axis] / 3;
      flux.first[face.axis] = face.outward * centre[face.axis] * centre[face.axis] / 2;
    }
    return flux;
  });
}

/// What a mesh encloses, and how that changes as it swells.
struct Enclosure {
  Moments moments;
  /// The volume between the triangles and the curved surface through their corners.
  double sag = 0;
  /// The integral of b b^T over the surface, where b = (1, x, y, z). If the surface swells by b.c,
  /// its moments grow by this matrix times c.
  Eigen::Matrix4d response = Eigen::Matrix4d::Zero();

  Enclosure operator+(const Enclosure& other) const {
    return {moments + other.moments, sag + other.sag, response + other.response};
  }
};

/// The triangles lie about this far under the curved surface, as a share of how far a vertex stands
/// above its neighbours. It is fitted so that the errors in a ball's decay rates centre on zero.
constexpr double sag_share = 0.43;

/// The share of a part's volume that may lie outside its triangles. Parts that give up different
/// shares shift their common centroid, so the limit falls as they get room to lie far apart: by at
/// most a quarter of the share times the distance, which is then 0.1 voxel.
double largest_sag(const ImageGrid& grid) {
  return std::min(0.004, 0.4 / std::hypot(grid.size[0], grid.size[1], grid.size[2]));
}

Eigen::Vector4d linear_basis(const Vec3& point) {
  return {1, point.x, point.y, point.z};
}

/// A vertex's share of its part's enclosure, with positions taken from `origin`. Also sets
/// `normal`.
Enclosure measure_vertex(std::span<const Edge> fan, const std::vector<Vec3>& points, Index vertex,
                         const Vec3& origin, Vec3& normal) {
  const Vec3 point = points[vertex] - origin;
  Vec3 area;
  Vec3 to_neighbours;
  Enclosure share;
  for (const auto& [a, b] : fan) {
    const Vec3 to_a = points[a] - points[vertex];
    const Vec3 to_b = points[b] - points[vertex];
    const Vec3 third = (1.0 / 6) * cross(to_a, to_b);
    const double cone = (1.0 / 3) * dot(point, third);
    share.moments = share.moments + Moments{cone, cone * (0.75 * point + 0.25 * (to_a + to_b))};
    area += third;
    to_neighbours += to_a;
  }
  normal = normalized(area);
  share.sag = -sag_share * dot(to_neighbours, area) / count_of(fan);
  share.response = norm(area) * linear_basis(point) * linear_basis(point).transpose();
  return share;
}

/// Newton's method, on the four coefficients of the swelling.
void restore_part(const Staircase& staircase, std::span<const Index> vertices,
                  std::vector<Vec3>& points) {
  const Moments voxels = voxel_moments(staircase, vertices);
  const Vec3 centroid = voxels.first / voxels.volume;
  const double sag_limit = largest_sag(staircase.mask.grid) * std::abs(voxels.volume);
  std::vector<Vec3> normals(vertices.size());
  constexpr int most_iterations = 8;
  constexpr double tolerance = 1e-4;  // In voxels.
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Enclosure now = parallel_sum(vertices.size(), [&](std::size_t i) {
      return measure_vertex(staircase.fans[vertices[i]], points, vertices[i], centroid, normals[i]);
    });
    Eigen::Vector4d missing = linear_basis(-now.moments.first);
    missing[0] = voxels.volume - std::clamp(now.sag, -sag_limit, sag_limit) - now.moments.volume;
    const Eigen::Vector4d swelling = now.response.ldlt().solve(missing);
    const double mean_square_distance = swelling.dot(missing) / now.response(0, 0);
    if (mean_square_distance < tolerance * tolerance) {
      return;
    }
    parallel_for(vertices.size(), [&](std::size_t i) {
      Vec3& point = points[vertices[i]];
      const double distance = swelling.dot(linear_basis(point - centroid));
      point = staircase.within_reach(vertices[i], point + distance * normals[i]);
    });
  }
}

}  // namespace

VolumeKeeper::VolumeKeeper(const Staircase& staircase, const Parts& parts)
    : staircase_(staircase), part_vertices_(parts.count, [&](const auto& put) {
        for (Index vertex = 0; vertex < count_of(parts.of_vertex); ++vertex) {
          put(parts.of_vertex[vertex], vertex);
        }
      }) {}

void VolumeKeeper::restore(std::vector<Vec3>& points) const {
  const auto restore_if_closed = [&](Index part) {
    const std::span<const Index> vertices = part_vertices_[part];
    const int rim_vertices = parallel_sum(
        vertices.size(), [&](std::size_t i) { return staircase_.is_on_rim(vertices[i]) ? 1 : 0; });
    if (rim_vertices == 0) {
      restore_part(staircase_, vertices, points);
    }
  };
  parallel_for(part_vertices_.key_count(), restore_if_closed, 1);
}

}  // namespace surfheat
