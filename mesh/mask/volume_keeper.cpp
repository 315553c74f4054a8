#include "mesh/mask/volume_keeper.hpp"

#include <Eigen/Cholesky>
#include <optional>

#include "mesh/flags.hpp"
#include "mesh/part_sums.hpp"

namespace surfheat {
namespace {

/// The divergence theorem, summed over the exposed faces of a part's voxels.
struct VoxelSum {
  /// Three times the volume, and twice the integral of position over it. In these units each term
  /// is exact.
  double volume = 0;
  Vec3 moment;
  bool has_rim = false;

  void operator+=(const VoxelSum& other) {
    volume += other.volume;
    moment += other.moment;
    has_rim = has_rim || other.has_rim;
  }
};

/// What a mesh encloses, and how that changes as it swells. With b = (1, x, y, z):
struct Enclosure {
  /// The integral of b over the volume.
  Eigen::Vector4d moments = Eigen::Vector4d::Zero();
  /// The integral of b b^T over the surface. If the surface swells by b.c, its moments grow by this
  /// matrix times c.
  Eigen::Matrix4d response = Eigen::Matrix4d::Zero();
  /// The volume between the triangles and the curved surface through their corners.
  double sag = 0;

  void operator+=(const Enclosure& other) {
    moments += other.moments;
    response += other.response;
    sag += other.sag;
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

/// Adds a vertex's share to its part's enclosure, with positions taken from `origin`. Returns the
/// vertex's normal.
Vec3 measure_vertex(std::span<const Edge> fan, const std::vector<Vec3>& points, Index vertex,
                    const Vec3& origin, Enclosure& enclosure) {
  Vec3 crossed;
  Vec3 to_neighbours;
  for (const auto& [a, b] : fan) {
    const Vec3 to_a = points[a] - points[vertex];
    crossed += cross(to_a, points[b] - points[vertex]);
    to_neighbours += to_a;
  }
  const Vec3 point = points[vertex] - origin;
  const Vec3 area = (1.0 / 6) * crossed;
  const double size = norm(area);
  // The cones from the origin to the fan's triangles have this volume. Each has three vertices to
  // count it, and its centroid is a quarter of their sum.
  const double cones = dot(point, area);
  enclosure.moments += (cones / 3) * linear_basis(0.75 * point);
  enclosure.response.noalias() += (size * linear_basis(point)) * linear_basis(point).transpose();
  enclosure.sag -= sag_share * dot(to_neighbours, area) / count_of(fan);
  return size > 0 ? (1 / size) * area : Vec3{};
}

/// A step of Newton's method, on the four coefficients of the swelling. None if it would be tiny.
std::optional<Eigen::Vector4d> swelling_towards(double volume, double sag_limit,
                                                const Enclosure& now) {
  constexpr double tolerance = 1e-4;  // In voxels.
  Eigen::Vector4d missing = -now.moments;
  missing[0] += volume - std::clamp(now.sag, -sag_limit, sag_limit);
  const Eigen::Vector4d swelling = now.response.ldlt().solve(missing);
  const double mean_square_distance = swelling.dot(missing) / now.response(0, 0);
  return mean_square_distance < tolerance * tolerance ? std::nullopt : std::optional(swelling);
}

}  // namespace

VolumeKeeper::VolumeKeeper(const Staircase& staircase, const Parts& parts)
    : staircase_(staircase), parts_(parts) {
  const auto add_face = [&](Index vertex, VoxelSum& sum) {
    const Site& site = staircase.sites[vertex];
    const double place = 0.5 * site.halves[site.axis];
    sum.volume += site.outward * place;
    sum.moment[site.axis] += site.outward * place * place;
    sum.has_rim = sum.has_rim || staircase.is_on_rim(vertex);
  };
  const auto sums = sum_by_part<VoxelSum>(
      parts.count, count_of(parts.of_vertex), [&](Index vertex) { return parts.of_vertex[vertex]; },
      add_face);
  goals_ = tabulate(parts.count, [&](Index part) {
    const VoxelSum& sum = sums[part];
    return sum.has_rim ? Goal{} : Goal{sum.volume / 3, 1.5 * sum.moment / sum.volume, true};
  });
}

void VolumeKeeper::restore(std::vector<Vec3>& points) const {
  Flags moving = flags_where(parts_.count, [&](Index part) { return goals_[part].is_closed; });
  const auto moving_part = [&](Index vertex) {
    return moving[parts_.of_vertex[vertex]] ? parts_.of_vertex[vertex] : no_index;
  };
  RawVector<Vec3> normals(points.size());
  const auto measure = [&](Index vertex, Enclosure& enclosure) {
    normals[vertex] = measure_vertex(staircase_.fans[vertex], points, vertex,
                                     goals_[parts_.of_vertex[vertex]].centroid, enclosure);
  };
  const double sag_limit = largest_sag(staircase_.mask.grid);
  std::vector<Eigen::Vector4d> swellings(parts_.count);
  constexpr int most_iterations = 8;
  for (int iteration = 0; iteration < most_iterations && any_set(moving); ++iteration) {
    const auto now = sum_by_part<Enclosure>(parts_.count, count_of(points), moving_part, measure);
    parallel_for(parts_.count, [&](Index part) {
      const double volume = goals_[part].volume;
      const auto swelling = moving[part]
                                ? swelling_towards(volume, sag_limit * std::abs(volume), now[part])
                                : std::nullopt;
      moving[part] = swelling.has_value();
      swellings[part] = swelling.value_or(Eigen::Vector4d::Zero());
    });
    parallel_for(count_of(points), [&](Index vertex) {
      if (const Index part = moving_part(vertex); part != no_index) {
        Vec3& point = points[vertex];
        const double distance = swellings[part].dot(linear_basis(point - goals_[part].centroid));
        point = staircase_.within_reach(vertex, point + distance * normals[vertex]);
      }
    });
  }
}

}  // namespace surfheat
