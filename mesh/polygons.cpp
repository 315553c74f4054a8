#include "mesh/polygons.hpp"

#include <algorithm>
#include <cstdint>

#include "core/buckets.hpp"
#include "core/parallel.hpp"

namespace surfheat {
namespace {

/// A polygon as seen along its mean normal.
class Outline {
 public:
  Outline(std::span<const Vec3> points, std::span<const Index> polygon)
      : points_(points), polygon_(polygon) {
    for (Index i = 2; i < size(); ++i) {
      normal_ += cross(at(i - 1) - at(0), at(i) - at(0));
    }
    normal_ = normalized(normal_);
  }

  Index size() const { return count_of(polygon_); }
  bool has_area() const { return squared_norm(normal_) > 0; }
  const Vec3& at(Index corner) const { return points_[polygon_[corner]]; }
  Triangle triangle(Index a, Index b, Index c) const {
    return {polygon_[a], polygon_[b], polygon_[c]};
  }

  /// Whether the three corners run counter-clockwise, by more than rounding could account for.
  bool turns_left(Index a, Index b, Index c) const {
    const Vec3 u = at(b) - at(a);
    const Vec3 v = at(c) - at(a);
    const double turn = dot(cross(u, v), normal_);
    return turn > 0 && turn * turn > 1e-20 * squared_norm(u) * squared_norm(v);
  }

  /// Whether corner `p` lies in the triangle or on its edges. One that coincides with a corner of
  /// the triangle does not count: the two sides of a slit to a hole share their ends.
  bool covers(Index a, Index b, Index c, Index p) const {
    return !turns_left(b, a, p) && !turns_left(c, b, p) && !turns_left(a, c, p) && at(p) != at(a) &&
           at(p) != at(b) && at(p) != at(c);
  }

 private:
  std::span<const Vec3> points_;
  std::span<const Index> polygon_;
  Vec3 normal_;
};

bool can_be_fanned(const Outline& outline) {
  for (Index i = 2; i < outline.size(); ++i) {
    if (!outline.turns_left(0, i - 1, i)) {
      return false;
    }
  }
  return true;
}

/// Cuts off, one by one, convex corners whose triangle holds no other corner.
void clip_ears(const Outline& outline, std::vector<Triangle>& triangles) {
  const Index size = outline.size();
  std::vector<Index> before(size);
  std::vector<Index> after(size);
  std::vector<Index> reflex;  // Only these can lie inside a convex corner's triangle.
  const auto is_convex = [&](Index i) { return outline.turns_left(before[i], i, after[i]); };
  for (Index i = 0; i < size; ++i) {
    before[i] = (i + size - 1) % size;
    after[i] = (i + 1) % size;
    if (!is_convex(i)) {
      reflex.push_back(i);
    }
  }
  const auto is_ear = [&](Index i) {
    const auto covers = [&](Index other) { return outline.covers(before[i], i, after[i], other); };
    return outline.at(i) == outline.at(after[i]) ||
           (is_convex(i) && std::ranges::none_of(reflex, covers));
  };
  const auto is_straight = [&](Index i) {
    return !is_convex(i) && !outline.turns_left(after[i], i, before[i]);
  };
  Index corner = 1;
  const auto find = [&](const auto& wanted) {
    const Index start = corner;
    while (!wanted(corner)) {
      corner = after[corner];
      if (corner == start) {
        return false;
      }
    }
    return true;
  };
  Index left = size;
  for (; left > 3 && (find(is_ear) || find(is_straight)); --left) {
    const Index a = before[corner];
    const Index c = after[corner];
    triangles.push_back(outline.triangle(a, corner, c));
    after[a] = c;
    before[c] = a;
    std::erase_if(reflex,
                  [&](Index i) { return i == corner || ((i == a || i == c) && is_convex(i)); });
    corner = after[c];  // Moving on by two avoids a fan of slivers.
  }
  // The last triangle, or an outline that crosses itself and has no right cover.
  for (Index b = after[corner]; left >= 3; --left, b = after[b]) {
    triangles.push_back(outline.triangle(corner, b, after[b]));
  }
}

/// Up to four corners, of a cell or of the mesh; the rest are `no_index`.
using Face = std::array<Index, 4>;

/// Wound outward when the base runs counter-clockwise as seen from the top.
std::span<const Face> faces_of(ElementShape shape) {
  constexpr Index none = no_index;
  static constexpr Face tetrahedron[] = {
      {0, 2, 1, none}, {0, 1, 3, none}, {1, 2, 3, none}, {2, 0, 3, none}};
  static constexpr Face pyramid[] = {
      {0, 3, 2, 1}, {0, 1, 4, none}, {1, 2, 4, none}, {2, 3, 4, none}, {3, 0, 4, none}};
  static constexpr Face wedge[] = {
      {0, 2, 1, none}, {3, 4, 5, none}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}};
  static constexpr Face hexahedron[] = {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                        {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};
  static constexpr std::span<const Face> faces[] = {tetrahedron, pyramid, wedge, hexahedron};
  return faces[static_cast<int>(shape)];
}

std::span<Index> corners_of(Face& face) {
  return {face.begin(), std::ranges::find(face, no_index)};
}

/// The face's vertices, each once: some solvers write every shape as a collapsed hexahedron.
Face vertices_of(const VolumeCell& cell, int side) {
  Face face{no_index, no_index, no_index, no_index};
  int count = 0;
  for (const Index corner : faces_of(cell.shape)[side]) {
    if (corner != no_index && std::ranges::find(face, cell.corners[corner]) == face.end()) {
      face[count++] = cell.corners[corner];
    }
  }
  return face;
}

int side_count(const VolumeCell& cell) {
  return count_of(faces_of(cell.shape));
}

bool is_inside_out(std::span<const Vec3> points, const VolumeCell& cell) {
  const Vec3 origin = points[cell.corners[0]];
  double volume = 0;
  for (int side = 0; side < side_count(cell); ++side) {
    Face face = vertices_of(cell, side);
    for (std::size_t i = 2; i < corners_of(face).size(); ++i) {
      volume += dot(points[face[0]] - origin,
                    cross(points[face[i - 1]] - origin, points[face[i]] - origin));
    }
  }
  return volume < 0;
}

struct CellSide {
  Index cell = 0;
  std::int8_t side = 0;
  bool shared = false;
};

/// Marks the sides that have the same vertices as another.
void flag_shared(std::span<const VolumeCell> cells, std::span<CellSide> sides) {
  std::vector<std::pair<Face, CellSide*>> sorted;
  sorted.reserve(sides.size());
  for (CellSide& side : sides) {
    sorted.emplace_back(vertices_of(cells[side.cell], side.side), &side);
    std::ranges::sort(sorted.back().first);
  }
  std::ranges::sort(sorted);
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i - 1].first == sorted[i].first) {
      sorted[i - 1].second->shared = sorted[i].second->shared = true;
    }
  }
}

}  // namespace

void triangulate_polygon(std::span<const Vec3> points, std::span<const Index> polygon,
                         std::vector<Triangle>& triangles) {
  if (polygon.size() > 3) {
    if (const Outline outline(points, polygon); outline.has_area() && !can_be_fanned(outline)) {
      clip_ears(outline, triangles);
      return;
    }
  }
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    triangles.push_back({polygon[0], polygon[i - 1], polygon[i]});
  }
}

void triangulate_strip(std::span<const Index> strip, std::vector<Triangle>& triangles) {
  for (std::size_t i = 2; i < strip.size(); ++i) {
    const Index a = strip[i - 2 + i % 2];
    const Index b = strip[i - 1 - i % 2];
    const Index c = strip[i];
    if (a != b && b != c && c != a) {
      triangles.push_back({a, b, c});
    }
  }
}

int corner_count(ElementShape shape) {
  constexpr int counts[] = {4, 5, 6, 8};
  return counts[static_cast<int>(shape)];
}

VolumeBoundary volume_boundary(std::span<const Vec3> points, std::span<const VolumeCell> cells) {
  Buckets<CellSide> by_highest_vertex(count_of(points), [&](const auto& put) {
    for (Index cell = 0; cell < count_of(cells); ++cell) {
      for (int side = 0; side < side_count(cells[cell]); ++side) {
        if (const Face face = vertices_of(cells[cell], side); face[2] != no_index) {
          put(std::ranges::max(face), CellSide{cell, static_cast<std::int8_t>(side)});
        }
      }
    }
  });
  parallel_for(count_of(points), [&](Index key) { flag_shared(cells, by_highest_vertex[key]); });

  std::vector<std::pair<Index, int>> outer_sides;
  for (Index key = 0; key < count_of(points); ++key) {
    for (const CellSide& side : by_highest_vertex[key]) {
      if (!side.shared) {
        outer_sides.emplace_back(side.cell, side.side);
      }
    }
  }
  std::ranges::sort(outer_sides);

  VolumeBoundary boundary;
  for (const auto& [cell, side] : outer_sides) {
    Face face = vertices_of(cells[cell], side);
    const std::span<Index> polygon = corners_of(face);
    if (is_inside_out(points, cells[cell])) {
      std::ranges::reverse(polygon.subspan(1));
    }
    triangulate_polygon(points, polygon, boundary.triangles);
    boundary.cells.resize(boundary.triangles.size(), cell);
  }
  return boundary;
}

}  // namespace surfheat
