#include "mesh/solid/skins.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "core/buckets.hpp"
#include "core/parallel_sets.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/solid/surface_search.hpp"

namespace surfheat {
namespace {

/// A triangle on an edge, as seen along the edge.
struct EdgeWing {
  double angle;
  /// Its face towards greater angles.
  Index leading_face;
};

/// Each face joins the one that it looks at, across the wedge between two triangles.
void join_round_edge(const TriangleMesh& mesh, const EdgeRings& rings, Index first, double winding,
                     ConcurrentSets& sets) {
  // Radians: more than rounding turns a triangle by, and less than any wedge.
  constexpr double lean = 0.005;
  const Edge edge = undirected(side_ends(mesh.triangles, first));
  const Vec3& start = mesh.points[edge[0]];
  const Vec3 along = normalized(mesh.points[edge[1]] - start);
  const auto apex = [&](Index side) { return mesh.corners(side / 3)[side % 3] - start; };
  const Vec3 up = cross(along, apex(first));
  const Vec3 ahead = cross(up, along);
  std::vector<EdgeWing> wings;
  rings.around(first, [&](Index side) {
    const bool front_leads = side_ends(mesh.triangles, side) == edge;
    const double angle = std::atan2(dot(apex(side), up), dot(apex(side), ahead)) +
                         winding * (front_leads ? -lean : lean);
    wings.push_back(
        {std::remainder(angle, 2 * std::numbers::pi), 2 * (side / 3) + (front_leads ? 1 : 0)});
  });
  std::ranges::stable_sort(wings, {}, &EdgeWing::angle);
  for (std::size_t i = 0; i < wings.size(); ++i) {
    sets.merge(wings[i].leading_face, wings[(i + 1) % wings.size()].leading_face ^ 1);
  }
}

double cone_volume(const TriangleMesh& mesh, Index triangle, const Vec3& apex) {
  const auto corners = mesh.corners(triangle);
  return dot(corners[0] - apex, area_vector(corners)) / 3;
}

Skins label_skins(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh);
  const double volume = parallel_sum(
      mesh.triangle_count(), [&](Index i) { return cone_volume(mesh, i, mesh.points.front()); });
  ConcurrentSets sets(2 * mesh.triangle_count());
  parallel_for(rings.side_count(), [&](Index side) {
    if (rings.stands_for_edge(side)) {
      join_round_edge(mesh, rings, side, volume < 0 ? -1 : 1, sets);
    }
  });
  Skins skins{{}, std::vector<Index>(2 * mesh.triangles.size())};
  for (Index face = 0; face < count_of(skins.of_face); ++face) {
    const Index lowest = sets.find(face);
    skins.of_face[face] = lowest == face ? count_of(skins.list) : skins.of_face[lowest];
    if (lowest == face) {
      skins.list.push_back({.face = face});
    }
    Skin& skin = skins.list[skins.of_face[face]];
    const double area = triangle_area(mesh.corners(face / 2));
    skin.area += area;
    skin.front_area += is_front(face) ? area : 0;
    skin.volume +=
        (is_front(face) ? -1 : 1) * cone_volume(mesh, face / 2, mesh.corners(lowest / 2)[0]);
  }
  return skins;
}

void find_outer_skins(Skins& skins) {
  std::vector<Skin>& list = skins.list;
  DisjointSets pieces(count_of(list));
  for (std::size_t face = 0; face < skins.of_face.size(); face += 2) {
    pieces.merge(skins.of_face[face], skins.of_face[face + 1]);
  }
  for (Index skin = 0; skin < count_of(list); ++skin) {
    Index& outer = list[pieces.find(skin)].outer;
    outer = outer == no_index || list[skin].volume < list[outer].volume ? skin : outer;
  }
  for (Index skin = 0; skin < count_of(list); ++skin) {
    list[skin].outer = list[pieces.find(skin)].outer;
  }
}

/// The chambers of other pieces around a point a little inside the outer skin's face.
std::vector<Index> chambers_around(const TriangleMesh& mesh, const Skins& skins,
                                   const SurfaceSearch& search, Index face) {
  const Index own = skins.of_face[face];
  const auto corners = mesh.corners(face / 2);
  const double depth = -0.2 * skins.list[own].volume / skins.list[own].area;
  const Vec3 point = triangle_centroid(corners) +
                     (is_front(face) ? -depth : depth) * normalized(area_vector(corners));
  std::map<Index, int> windings;
  search.for_each_crossing(point, [&](Index triangle, int sign) {
    windings[skins.of_face[2 * std::size_t{1} * triangle]] += sign;
    windings[skins.of_face[2 * std::size_t{1} * triangle + 1]] -= sign;
  });
  std::vector<Index> chambers;
  for (const auto& [skin, winding] : windings) {
    if (winding > 0 && skins.list[skin].outer != own &&
        skins.list[skin].volume > -skins.list[own].volume) {
      chambers.push_back(skin);
    }
  }
  return chambers;
}

/// A piece that only reaches into a chamber is not held by it, so several places must agree.
void find_parents(const TriangleMesh& mesh, Skins& skins) {
  const Index count = count_of(skins.list);
  const auto is_outer = [&](Index skin) { return skins.list[skin].outer == skin; };
  const std::vector<Index> outers = indices_where(count, is_outer);
  if (outers.size() < 2) {
    return;
  }
  const SurfaceSearch search(mesh);
  const Buckets<Index> faces(count, count_of(skins.of_face),
                             [&](Index face, const auto& put) { put(skins.of_face[face], face); });
  const auto find_parent = [&](std::size_t i) {
    constexpr std::size_t places = 12;
    const std::span<const Index> own = faces[outers[i]];
    std::vector<Index> around = chambers_around(mesh, skins, search, own.front());
    for (std::size_t k = 1; k < places && !around.empty(); ++k) {
      const std::vector<Index> there =
          chambers_around(mesh, skins, search, own[k * own.size() / places]);
      std::erase_if(around, [&](Index skin) { return !std::ranges::binary_search(there, skin); });
    }
    if (!around.empty()) {
      skins.list[outers[i]].parent =
          std::ranges::min(around, {}, [&](Index skin) { return skins.list[skin].volume; });
    }
  };
  parallel_for(outers.size(), find_parent, 16);
}

}  // namespace

Skins find_skins(const TriangleMesh& mesh) {
  Skins skins = label_skins(mesh);
  find_outer_skins(skins);
  find_parents(mesh, skins);
  return skins;
}

}  // namespace surfheat
