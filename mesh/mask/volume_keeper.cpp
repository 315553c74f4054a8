#include "mesh/mask/volume_keeper.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

/// The divergence theorem, summed over the exposed faces of a part's voxels.
struct VoxelSum {
  /// Three times the volume, and twice the integral of position over it. In these units each term
  /// is exact.
  double volume = 0;
  Vec3 moment;
  bool has_rim = false;

  SURFHEAT_HOST_DEVICE void operator+=(const VoxelSum& other) {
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

  SURFHEAT_HOST_DEVICE void operator+=(const Enclosure& other) {
    volume += other.volume;
    moment += other.moment;
    sag += other.sag;
    area += other.area;
    places += other.places;
    squares += other.squares;
    products += other.products;
  }

  /// If the surface swells by (1, x, y, z).c, the volume and the moment grow by a symmetric matrix
  /// times c. This is the c that makes them grow by `gains`.
  SURFHEAT_HOST_DEVICE std::array<double, 4> swelling_for(std::array<double, 4> gains) const {
    std::array<std::array<double, 4>, 4> rows{{{area, places.x, places.y, places.z},
                                               {places.x, squares.x, products.z, products.y},
                                               {places.y, products.z, squares.y, products.x},
                                               {places.z, products.y, products.x, squares.z}}};
    // Gauss and Jordan's elimination, which a positive definite matrix allows without pivoting.
    for (int pivot = 0; pivot < 4; ++pivot) {
      for (int row = 0; row < 4; ++row) {
        const double factor =
            row != pivot && rows[pivot][pivot] > 0 ? rows[row][pivot] / rows[pivot][pivot] : 0;
        for (int column = 0; column < 4; ++column) {
          rows[row][column] -= factor * rows[pivot][column];
        }
        gains[row] -= factor * gains[pivot];
      }
    }
    for (int row = 0; row < 4; ++row) {
      gains[row] = rows[row][row] > 0 ? gains[row] / rows[row][row] : 0;
    }
    return gains;
  }
};

/// How far a part moves along its normals: linear in the position from its centroid.
struct Swelling {
  double at_centroid = 0;
  Vec3 gradient;
  /// Whether the part is to be measured again.
  bool goes_on = false;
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

/// A vertex's share of its part's enclosure, with positions taken from `origin`. It also sets the
/// vertex's normal.
SURFHEAT_HOST_DEVICE Enclosure measure_vertex(std::span<const Edge> fan, const Vec3* points,
                                              Index vertex, const Vec3& origin, Vec3& normal) {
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
  normal = size > 0 ? (1 / size) * area : Vec3{};
  return {.volume = (1.0 / 3) * cones,
          .moment = 0.25 * cones * point,
          .sag = -sag_share * dot(to_neighbours, area) / count_of(fan),
          .area = size,
          .places = place,
          .squares = {place.x * point.x, place.y * point.y, place.z * point.z},
          .products = {place.y * point.z, place.z * point.x, place.x * point.y}};
}

/// A step of Newton's method, towards this volume and no moment.
SURFHEAT_HOST_DEVICE Swelling swelling_towards(double volume, double sag_limit,
                                               const Enclosure& now) {
  // In voxels. What a step this short leaves undone is not worth measuring again.
  constexpr double last_step = 3e-3;
  const double missing = volume - std::min(std::max(now.sag, -sag_limit), sag_limit) - now.volume;
  const auto [even, x, y, z] =
      now.swelling_for({missing, -now.moment.x, -now.moment.y, -now.moment.z});
  const double mean_square = (even * missing - dot(Vec3{x, y, z}, now.moment)) / now.area;
  return {even, {x, y, z}, mean_square > last_step * last_step};
}

}  // namespace

VolumeGoals volume_goals(Here /*on*/, const Staircase& staircase, const Parts& parts) {
  VolumeGoals wanted{
      parts, bulk::group<Index>(parts.count, staircase.size(),
                                bulk::Lookup<Index>{parts.of_vertex.on(here)}, bulk::Identity{})};
  wanted.plan = plan_sums(here, wanted.members.starts());
  const StaircaseView view = staircase.on(here);
  const Index* const member = wanted.members.items().on(here);
  const Mirrored<VoxelSum> sums = bulk::sum_lists<VoxelSum>(
      wanted.plan, SURFHEAT_LAMBDA(Index i) {
        const Site site = view.sites[member[i]];
        const double place = 0.5 * site.halves[site.axis];
        VoxelSum sum{site.outward * place, {}, view.is_on_rim(member[i])};
        sum.moment[site.axis] = site.outward * place * place;
        return sum;
      });
  const VoxelSum* const sum = sums.on(here);
  wanted.goals = bulk::tabulate<VolumeGoals::Goal>(
      parts.count, SURFHEAT_LAMBDA(Index part) {
        const auto [volume, moment, has_rim] = sum[part];
        return has_rim ? VolumeGoals::Goal{}
                       : VolumeGoals::Goal{volume / 3, 1.5 * moment / volume, true};
      });
  return wanted;
}

void restore_volumes(Here /*on*/, const Staircase& staircase, const VolumeGoals& wanted,
                     Mirrored<Vec3>& points) {
  const StaircaseView view = staircase.on(here);
  const Index parts = wanted.parts.count;
  const Index* const part_of = wanted.parts.of_vertex.on(here);
  const Index* const member = wanted.members.items().on(here);
  const VolumeGoals::Goal* const goal = wanted.goals.on(here);
  Vec3* const point = points.edit_on(here);
  Mirrored<Vec3> normals(here, points.size());
  Vec3* const normal = normals.edit_on(here);
  const double sag_limit = largest_sag(view.grid);

  Mirrored<Swelling> before = bulk::tabulate<Swelling>(
      parts, SURFHEAT_LAMBDA(Index part) { return Swelling{0, {}, goal[part].is_closed}; });
  constexpr int most_iterations = 8;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Swelling* const last = before.on(here);
    if (bulk::count_where(parts, SURFHEAT_LAMBDA(Index part) { return last[part].goes_on; }) == 0) {
      return;
    }
    const Mirrored<Enclosure> enclosures = bulk::sum_lists<Enclosure>(
        wanted.plan, SURFHEAT_LAMBDA(Index i) {
          const Index vertex = member[i];
          return last[part_of[vertex]].goes_on
                     ? measure_vertex(view.fans[vertex], point, vertex,
                                      goal[part_of[vertex]].centroid, normal[vertex])
                     : Enclosure{};
        });
    const Enclosure* const now = enclosures.on(here);
    Mirrored<Swelling> swellings = bulk::tabulate<Swelling>(
        parts, SURFHEAT_LAMBDA(Index part) {
          const double volume = goal[part].volume;
          return last[part].goes_on
                     ? swelling_towards(volume, sag_limit * std::abs(volume), now[part])
                     : Swelling{};
        });
    const Swelling* const swelling = swellings.on(here);
    bulk::for_each(
        staircase.size(), SURFHEAT_LAMBDA(Index vertex) {
          if (const Index part = part_of[vertex]; last[part].goes_on) {
            const double distance =
                swelling[part].at_centroid +
                dot(swelling[part].gradient, point[vertex] - goal[part].centroid);
            point[vertex] = view.within_reach(vertex, point[vertex] + distance * normal[vertex]);
          }
        });
    before = std::move(swellings);
  }
}

}  // namespace surfheat
