#include "mesh/mask/staircase.hpp"
#include "core/parallel.hpp"

#include <algorithm>

namespace surfheat {
namespace {

Site site_at(const Mask& mask, const Vec3& point) {
  const auto in_halves = [](double place) { return static_cast<int>(2 * place); };
  Site site{{in_halves(point.x), in_halves(point.y), in_halves(point.z)}};
  // A face has one odd coordinate, and a hub three.
  const auto [x, y, z] = site.halves;
  if ((x & y & 1) == 0) {
    site.axis = static_cast<std::uint8_t>((y & 1) + 2 * (z & 1));
    const bool inside_below =
        std::min({x, y, z}) >= 0 && mask.inside[mask.grid.offset(x / 2, y / 2, z / 2)] != 0;
    site.outward = inside_below ? 1 : -1;
  }
  return site;
}

/// In a closed fan each neighbour is once the start and once the end of an edge.
bool is_open(std::span<const Edge> fan) {
  Index unpaired = 0;
  for (const auto& [a, b] : fan) {
    unpaired ^= a ^ b;
  }
  return unpaired != 0;
}

/// Consecutive triangles, and the range of the vertices that they use.
struct Run {
  std::span<const Triangle> triangles;
  Index lowest = 0;
  Index highest = 0;
};

std::vector<Run> split_into_runs(const TriangleMesh& mesh) {
  std::vector<Run> runs(chunk_count(mesh.triangles.size()));
  parallel_chunks(
      mesh.triangles.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
        Run run{std::span(mesh.triangles).subspan(begin, end - begin), mesh.vertex_count(), 0};
        for (const auto& [a, b, c] : run.triangles) {
          run.lowest = std::min({run.lowest, a, b, c});
          run.highest = std::max({run.highest, a, b, c});
        }
        runs[begin / default_chunk_size] = run;
      });
  return runs;
}

/// Calls `visit(vertex, far_edge)` for each corner at the vertices from `first` up to `end`.
template <class Visit>
void for_each_corner(const std::vector<Run>& runs, Index first, Index end, const Visit& visit) {
  const auto visit_if_ours = [&](Index vertex, const Edge& far_edge) {
    if (vertex >= first && vertex < end) {
      visit(vertex, far_edge);
    }
  };
  for (const Run& run : runs) {
    if (run.highest >= first && run.lowest < end) {
      for (const auto& [a, b, c] : run.triangles) {
        visit_if_ours(a, {b, c});
        visit_if_ours(b, {c, a});
        visit_if_ours(c, {a, b});
      }
    }
  }
}

}  // namespace

Staircase::Staircase(const Mask& source, const TriangleMesh& mesh)
    : mask(source),
      sites(tabulate(mesh.vertex_count(),
                     [&](Index vertex) { return site_at(source, mesh.points[vertex]); })),
      fans(fans_of(mesh)) {}

bool Staircase::is_pinned(Index vertex, int axis) const {
  const int place = sites[vertex].halves[axis];
  const auto [low, high] = mask.at_image_border[axis];
  return ((low && place == 0) || (high && place == 2 * (mask.grid.size[axis] - 1))) &&
         is_open(fans[vertex]);
}

bool Staircase::is_on_rim(Index vertex) const {
  return is_pinned(vertex, 0) || is_pinned(vertex, 1) || is_pinned(vertex, 2);
}

Fans fans_of(const TriangleMesh& mesh) {
  const std::vector<Run> runs = split_into_runs(mesh);
  // Few blocks, since the triangles of a whole slice are read for each block that ends in it.
  const std::size_t block_size = std::max<std::size_t>(mesh.points.size() / 128, 1 << 14);
  RawVector<int> counts(mesh.points.size());
  const auto count_corners = [&](const auto& visit) {
    parallel_chunks(counts.size(), block_size, [&](std::size_t begin, std::size_t end) {
      std::fill_n(&counts[begin], end - begin, 0);
      for_each_corner(
          runs, static_cast<Index>(begin), static_cast<Index>(end),
          [&](Index vertex, const Edge& edge) { visit(vertex, counts[vertex]++, edge); });
    });
  };
  count_corners([](Index /*vertex*/, int /*earlier*/, const Edge& /*far_edge*/) {});
  Fans fans = Fans::with_sizes(mesh.vertex_count(), [&](Index vertex) { return counts[vertex]; });
  count_corners(
      [&](Index vertex, int earlier, const Edge& far_edge) { fans[vertex][earlier] = far_edge; });
  return fans;
}

}  // namespace surfheat
