#include "analysis/visible_part.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "core/atomics.hpp"
#include "core/parallel_scan.hpp"
#include "kernels/render/bundle.hpp"
#include "kernels/render/ray_grid.hpp"

namespace surfheat {
namespace {

using rendering::greater;
using rendering::lesser;

/// In spacings of the rays, or their square. It is far more than the rounding by which the
/// renderer's rays can differ from these.
constexpr double edge_margin = 1e-5;
/// A triangle whose box holds more is kept untested, so that long slivers take no more time.
constexpr int most_rays_tested = 256;

/// A depth and a triangle in one number. The least is the nearest, and then the lowest triangle.
using Hit = std::uint64_t;
constexpr Hit no_hit = std::numeric_limits<Hit>::max();

Hit hit_of(double depth, Index triangle) {
  constexpr std::uint32_t sign = 1U << 31U;
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(depth));
  const std::uint32_t rank = (bits & sign) != 0 ? ~bits : bits | sign;
  return Hit{rank} << 32U | static_cast<std::uint32_t>(triangle);
}

Index triangle_of(Hit hit) {
  return static_cast<Index>(static_cast<std::uint32_t>(hit));
}

/// The rays from `first` up to `end` along one axis of the grid.
struct Span {
  int first;
  int end;
};

/// Those of `count` rays that lie between the least and the greatest of a, b and c, or nearly so.
Span span_of(double a, double b, double c, int count) {
  const auto first_beyond = [&](double place) {
    return static_cast<int>(std::min<double>(std::max(0.0, place + 1), count));
  };
  return {first_beyond(lesser(a, lesser(b, c)) - edge_margin),
          first_beyond(greater(a, greater(b, c)) + edge_margin)};
}

/// Positive if the three areas agree in sign, zero on an edge, and negative outside.
double insideness(const Vec3& areas) {
  return std::max(lesser(areas.x, lesser(areas.y, areas.z)),
                  -greater(areas.x, greater(areas.y, areas.z)));
}

/// The nearest sure hit of each ray. Any number of threads may enter triangles.
struct DepthBuffer {
  int columns;
  int rows;
  RawVector<Hit> hits;

  explicit DepthBuffer(const Camera& camera)
      : columns(camera.width * camera.samples_across),
        rows(camera.height * camera.samples_across),
        hits(filled(static_cast<std::size_t>(columns) * rows, no_hit)) {}

  /// Returns false if the triangle may have hits that were not entered.
  bool enter(const rendering::ProjectedTriangle& seen, Index triangle) {
    const Span across = span_of(seen.a.x, seen.b.x, seen.c.x, columns);
    const Span down = span_of(seen.a.y, seen.b.y, seen.c.y, rows);
    if ((across.end - across.first) * (down.end - down.first) > most_rays_tested) {
      return false;
    }
    // Listed first, without a branch, which would be mispredicted for most triangles.
    struct Ray {
      int x;
      int y;
    };
    Ray near[most_rays_tested];
    int count = 0;
    for (int y = down.first; y < down.end; ++y) {
      for (int x = across.first; x < across.end; ++x) {
        near[count] = {x, y};
        count += static_cast<int>(insideness(seen.areas_at(x, y)) >= -edge_margin);
      }
    }
    bool is_sure = true;
    for (const auto [x, y] : std::span(near, count)) {
      const Vec3 areas = seen.areas_at(x, y);
      if (insideness(areas) > edge_margin) {
        const double depth =
            dot(areas, Vec3{seen.a.z, seen.b.z, seen.c.z}) / (areas.x + areas.y + areas.z);
        lower_shared(hits[y * columns + x], hit_of(depth, triangle));
      } else {
        is_sure = false;  // The ray grazes an edge, and may fall to either side.
      }
    }
    return is_sure;
  }
};

/// Squares of rays, for quick tests of depth.
struct Tiles {
  static constexpr int side = 4;
  int columns;
  int rows;

  explicit Tiles(const DepthBuffer& buffer)
      : columns(buffer.columns / side + 1), rows(buffer.rows / side + 1) {}

  int count() const { return columns * rows; }
  int column_at(double x) const { return nearest(x, columns); }
  int row_at(double y) const { return nearest(y, rows); }
  int at(const Vec3& point) const { return row_at(point.y) * columns + column_at(point.x); }

  /// The borders lie halfway between rays.
  static int nearest(double place, int count) {
    return static_cast<int>(std::min(std::max(0.0, (place + 0.5) / side), count - 1.0));
  }
};

/// For each point, whether no other in its tile lies far before it.
RawVector<std::uint8_t> seem_in_front(const RawVector<Vec3>& seen, const Tiles& tiles) {
  constexpr double slack = 6 * Tiles::side;
  RawVector<double> nearest = filled(tiles.count(), HUGE_VAL);
  parallel_for(seen.size(),
               [&](std::size_t i) { lower_shared(nearest[tiles.at(seen[i])], seen[i].z); });
  return tabulate(seen.size(), [&](std::size_t i) {
    return static_cast<std::uint8_t>(seen[i].z <= nearest[tiles.at(seen[i])] + slack);
  });
}

/// For each tile, the farthest hit in the block of two by two tiles that starts there.
RawVector<Hit> farthest_hits(const DepthBuffer& buffer, const Tiles& tiles) {
  return tabulate(tiles.count(), [&](int tile) {
    const int left = tile % tiles.columns * Tiles::side;
    const int top = tile / tiles.columns * Tiles::side;
    Hit farthest = 0;
    for (int y = top; y < std::min(top + 2 * Tiles::side, buffer.rows); ++y) {
      for (int x = left; x < std::min(left + 2 * Tiles::side, buffer.columns); ++x) {
        farthest = std::max(farthest, buffer.hits[y * buffer.columns + x]);
      }
    }
    return farthest;
  });
}

/// Whether the triangle lies within one block, and behind the hits of all its rays.
bool is_hidden(const rendering::ProjectedTriangle& seen, const Tiles& tiles,
               const RawVector<Hit>& farthest) {
  const auto& [a, b, c] = seen;
  const int column = tiles.column_at(lesser(a.x, lesser(b.x, c.x)));
  const int row = tiles.row_at(lesser(a.y, lesser(b.y, c.y)));
  return hit_of(lesser(a.z, lesser(b.z, c.z)), 0) > farthest[row * tiles.columns + column] &&
         greater(a.x, greater(b.x, c.x)) + 0.5 < (column + 2) * Tiles::side &&
         greater(a.y, greater(b.y, c.y)) + 0.5 < (row + 2) * Tiles::side;
}

}  // namespace

TriangleMesh visible_part(const TriangleMesh& mesh, const Camera& camera) {
  const rendering::RayGrid grid = rendering::grid_of(camera, mesh.corners(0)[0]);
  const RawVector<Vec3> seen = tabulate(
      mesh.vertex_count(), [&](Index vertex) { return grid.project(mesh.points[vertex]); });
  const auto corners = [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    return rendering::ProjectedTriangle{seen[a], seen[b], seen[c]};
  };
  DepthBuffer buffer(camera);
  const Tiles tiles(buffer);

  // Those that seem in front go first, and hide most others. A wrong guess costs only time.
  const RawVector<std::uint8_t> in_front = seem_in_front(seen, tiles);
  const auto goes_first = [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    return (in_front[a] | in_front[b] | in_front[c]) != 0;
  };
  RawVector<std::uint8_t> is_kept = tabulate(mesh.triangle_count(), [&](Index triangle) {
    return static_cast<std::uint8_t>(goes_first(triangle) &&
                                     !buffer.enter(corners(triangle), triangle));
  });
  const RawVector<Hit> farthest = farthest_hits(buffer, tiles);
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    if (!goes_first(triangle) && !is_hidden(corners(triangle), tiles, farthest)) {
      is_kept[triangle] = static_cast<std::uint8_t>(!buffer.enter(corners(triangle), triangle));
    }
  });

  is_kept[0] = 1;  // The rays may miss them all.
  parallel_for(buffer.hits.size(), [&](std::size_t ray) {
    if (const Hit hit = buffer.hits[ray]; hit != no_hit) {
      std::atomic_ref(is_kept[triangle_of(hit)]).store(1, std::memory_order_relaxed);
    }
  });
  const auto add_if_kept = [&](Index triangle, std::vector<Triangle>& kept) {
    if (is_kept[triangle] != 0) {
      kept.push_back(mesh.triangles[triangle]);
    }
  };
  return {mesh.points, collect<Triangle>(mesh.triangle_count(), add_if_kept)};
}

}  // namespace surfheat
