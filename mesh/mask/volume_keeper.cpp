#include "mesh/mask/volume_keeper.hpp"

#include <Eigen/Cholesky>

#include "mesh/bool_array.hpp"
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

/// What a mesh encloses, and how that changes as it swells.
struct Enclosure {
  double volume = 0;
  /// The integral of position over the volume.
  Vec3 moment;
  /// The volume between the triangles and the curved surface through their corners.
  double sag = 0;
  /// Integrals over the surface: of 1; of x, y and z; of their squares; and of yz, zx and xy.
  double area = 0;
  Vec3 places;
  Vec3 squares;
  Vec3 products;

  void operator+=(const Enclosure& other) {
    volume += other.volume;
    moment += other.moment;
    sag += other.sag;
    area += other.area;
    places += other.places;
    squares += other.squares;
    products += other.products;
  }

  /// If the surface swells by (1, x, y, z).c, the volume and the moment grow by this matrix times
  /// c.
  Eigen::Matrix4d response() const {
    return Eigen::Matrix4d{{area, places.x, places.y, places.z},
                           {places.x, squares.x, products.z, products.y},
                           {places.y, products.z, squares.y, products.x},
                           {places.z, products.y, products.x, squares.z}};
  }
};

/// How far a part moves along its normals: linear in the position from its centroid.
struct Swelling {
  double at_centroid = 0;
  Vec3 gradient;
  /// Over the surface, in voxels.
  double root_mean_square = 0;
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
  const Vec3 place = size * point;
  enclosure += {.volume = (1.0 / 3) * cones,
                .moment = 0.25 * cones * point,
                .sag = -sag_share * dot(to_neighbours, area) / count_of(fan),
                .area = size,
                .places = place,
                .squares = {place.x * point.x, place.y * point.y, place.z * point.z},
                .products = {place.y * point.z, place.z * point.x, place.x * point.y}};
  return size > 0 ? (1 / size) * area : Vec3{};
}

/// A step of Newton's method, towards this volume and no moment.
Swelling swelling_towards(double volume, double sag_limit, const Enclosure& now) {
  const Eigen::Vector4d missing{volume - std::clamp(now.sag, -sag_limit, sag_limit) - now.volume,
                                -now.moment.x, -now.moment.y, -now.moment.z};
  const Eigen::Vector4d step = now.response().ldlt().solve(missing);
  return {step[0], {step[1], step[2], step[3]}, std::sqrt(step.dot(missing) / now.area)};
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
  BoolArray moving = bools_where(parts_.count, [&](Index part) { return goals_[part].is_closed; });
  const auto moving_part = [&](Index vertex) {
    return moving[parts_.of_vertex[vertex]] ? parts_.of_vertex[vertex] : no_index;
  };
  RawVector<Vec3> normals(points.size());
  const auto measure = [&](Index vertex, Enclosure& enclosure) {
    normals[vertex] = measure_vertex(staircase_.fans[vertex], points, vertex,
                                     goals_[parts_.of_vertex[vertex]].centroid, enclosure);
  };
  const double sag_limit = largest_sag(staircase_.mask.grid);
  constexpr int most_iterations = 8;
  // In voxels. What a step this short leaves undone is not worth measuring again.
  constexpr double last_step = 3e-3;
  for (int iteration = 0; iteration < most_iterations && any_true(moving); ++iteration) {
    const auto now = sum_by_part<Enclosure>(parts_.count, count_of(points), moving_part, measure);
    const auto swellings = tabulate(parts_.count, [&](Index part) {
      const double volume = goals_[part].volume;
      return moving[part] ? swelling_towards(volume, sag_limit * std::abs(volume), now[part])
                          : Swelling{};
    });
    parallel_for(count_of(points), [&](Index vertex) {
      if (const Index part = moving_part(vertex); part != no_index) {
        Vec3& point = points[vertex];
        const double distance = swellings[part].at_centroid +
                                dot(swellings[part].gradient, point - goals_[part].centroid);
        point = staircase_.within_reach(vertex, point + distance * normals[vertex]);
      }
    });
    moving = bools_where(parts_.count,
                         [&](Index part) { return swellings[part].root_mean_square > last_step; });
  }
}

}  // namespace surfheat
