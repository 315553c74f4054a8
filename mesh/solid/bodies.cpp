#include "mesh/solid/bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/groups.hpp"
#include "mesh/measures.hpp"
#include "mesh/refinement/refined_data.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/solid/skins.hpp"

namespace surfheat {
namespace {

/// Bodies that touch may have the same triangle, wound either way. Both then count.
CleanMesh clean_with_both_windings(const Surface& surface, std::optional<double> join_tolerance) {
  CleanMesh clean = clean_mesh(surface, join_tolerance);
  if (clean.repeated_triangles == 0) {
    return clean;
  }
  Surface marked{surface.mesh, {}, {}, surface.groups};
  marked.joints = surface.joints;
  marked.groups.push_back({"", indices_where(surface.mesh.triangle_count(), [&](Index i) {
                             const auto [a, b, c] = surface.mesh.triangles[i];
                             const std::vector<Index>& joined = clean.vertex_of;
                             return ((joined[a] < joined[b]) != (joined[b] < joined[c])) !=
                                    (joined[c] < joined[a]);
                           })});
  return clean_mesh(marked, join_tolerance);
}

void require_closed(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh);
  const std::vector<Index> open =
      indices_where(rings.side_count(), [&](Index side) { return rings.is_open(side); });
  if (open.empty()) {
    return;
  }
  const auto [from, to] = side_ends(mesh.triangles, open.front());
  throw BadInput(fmt::format(
      "a solid needs a closed surface, but this one has a hole: it has {}, such as that from {} to "
      "{}. Close it, or widen geometry.join_tolerance if it is a crack. For a sheet, give "
      "material.thickness",
      counted(std::ssize(open), "open edge", "open edges"), point_text(mesh.points[from]),
      point_text(mesh.points[to])));
}

/// If each group is closed, it gets vertices of its own. Two curved faces that touch may share some
/// edges, though their facets cut into each other.
TriangleMesh with_closed_groups_apart(const Surface& surface, const CleanMesh& clean) {
  if (surface.groups.size() < 2) {
    return clean.mesh();
  }
  const std::vector<Index> combinations = group_combinations(surface);
  TriangleMesh apart{{}, clean.mesh().triangles};
  std::map<std::pair<Index, Index>, Index> copies;
  for (Index triangle = 0; triangle < apart.triangle_count(); ++triangle) {
    for (Index& corner : apart.triangles[triangle]) {
      const auto [copy, is_new] = copies.try_emplace(
          {corner, combinations[clean.source_triangle[triangle]]}, apart.vertex_count());
      if (is_new) {
        apart.points.push_back(clean.mesh().points[corner]);
      }
      corner = copy->second;
    }
  }
  const EdgeRings rings(apart);
  return parallel_any(rings.side_count(), [&](Index side) { return rings.is_open(side); })
             ? clean.mesh()
             : apart;
}

/// Tells the chambers that are solid from the cavities, by the winding of their walls.
class BodyNumberer {
 public:
  BodyNumberer(const Surface& surface, const CleanMesh& clean, const Skins& skins)
      : surface_(surface),
        clean_(clean),
        skins_(skins.list),
        body_(skins_.size(), no_index),
        is_inside_out_(skins_.size()) {}

  /// For each skin, the body that lies against it, or `no_index`.
  std::vector<Index> run() && {
    // A piece comes after any that holds it, and its outer skin before its chambers.
    std::vector<Index> order = all_indices(count_of(skins_));
    std::ranges::stable_sort(order, {}, [&](Index skin) {
      return std::pair(skins_[skins_[skin].outer].volume, skins_[skin].outer != skin);
    });
    for (const Index skin : order) {
      skins_[skin].outer == skin ? place_piece(skin) : judge_chamber(skin);
    }
    return std::move(body_);
  }

 private:
  /// Of its area, as the outermost piece is wound.
  double front_share(Index skin) const {
    const double share = skins_[skin].front_area / skins_[skin].area;
    return is_inside_out_[skins_[skin].outer] ? 1 - share : share;
  }

  void place_piece(Index skin) {
    const Index parent = skins_[skin].parent;
    body_[skin] = parent == no_index ? no_index : body_[parent];
    if (body_[skin] == no_index) {
      is_inside_out_[skin] = front_share(skin) < 0.5;
      return;
    }
    is_inside_out_[skin] = is_inside_out_[skins_[parent].outer];
    if (front_share(skin) > 0.1 && !is_named_apart(skins_[skin].face, skins_[parent].face)) {
      throw BadInput(fmt::format(
          "the closed surface through {} lies inside another and faces outward too, so it may be a "
          "cavity or a body. Reverse it if it is a cavity, or give it a group of its own if it is "
          "a body",
          point_text(clean_.mesh().corners(skins_[skin].face / 2)[0])));
    }
  }

  void judge_chamber(Index skin) {
    constexpr double flattest = 1e-9;
    if (front_share(skin) < 0.9 &&
        skins_[skin].volume > -flattest * skins_[skins_[skin].outer].volume) {
      body_[skin] = skin;
    }
  }

  bool is_named_apart(Index face, Index other_face) {
    if (combinations_.empty()) {
      combinations_ = group_combinations(surface_);
    }
    const Index a = clean_.source_triangle[face / 2];
    const Index b = clean_.source_triangle[other_face / 2];
    return combinations_[a] != combinations_[b] ||
           std::ranges::any_of(surface_.cell_arrays, [&](const DataArray& array) {
             return array.components == 1 && std::abs(array.values[a] - array.values[b]) >= 1;
           });
  }

  const Surface& surface_;
  const CleanMesh& clean_;
  const std::vector<Skin>& skins_;
  /// A body goes by its chamber's skin.
  std::vector<Index> body_;
  /// By outer skin.
  std::vector<bool> is_inside_out_;
  std::vector<Index> combinations_;
};

/// Numbers the bodies from 0, in the order of their first triangles.
void renumber_bodies(const Skins& skins, bool keeps_only_largest,
                     std::vector<Index>& body_of_skin) {
  std::map<Index, double> volumes;
  for (std::size_t skin = 0; skin < body_of_skin.size(); ++skin) {
    if (body_of_skin[skin] != no_index) {
      volumes[body_of_skin[skin]] += skins.list[skin].volume;
    }
  }
  if (volumes.empty()) {
    throw BadInput("a solid needs a surface that encloses something, and this one is flat");
  }
  const Index largest =
      std::ranges::max_element(volumes, {}, [](const auto& each) { return each.second; })->first;
  std::map<Index, Index> numbers;
  for (const auto& [body, volume] : volumes) {
    if (!keeps_only_largest || body == largest) {
      numbers.emplace(body, count_of(numbers));
    }
  }
  for (Index& body : body_of_skin) {
    body = numbers.contains(body) ? numbers[body] : no_index;
  }
}

/// Gives each body vertices of its own, among the surface's where it can.
class VertexDealer {
 public:
  VertexDealer(const CleanMesh& clean, TriangleMesh& mesh)
      : mesh_(mesh),
        sources_(all_indices(mesh.vertex_count())),
        first_at_(clean.mesh().points.size(), no_index),
        owner_(first_at_.size(), no_index) {
    for (Index vertex = mesh.vertex_count() - 1; vertex >= 0; --vertex) {
      if (const Index joined = clean.vertex_of[vertex]; joined != no_index) {
        first_at_[joined] = vertex;
        mesh.points[vertex] = clean.mesh().points[joined];
      }
    }
    is_taken_.resize(sources_.size());
  }

  /// `joined` is of the clean mesh, and `named` is the file's vertex there, if that is known.
  Index vertex_for(Index joined, Index body, Index named) {
    if (owner_[joined] == no_index) {
      owner_[joined] = body;
      first_at_[joined] = named != no_index ? named : first_at_[joined];
      is_taken_[first_at_[joined]] = true;
    }
    if (owner_[joined] == body) {
      return first_at_[joined];
    }
    const auto [entry, is_new] = others_.try_emplace({joined, body}, named);
    if (is_new && (named == no_index || is_taken_[named])) {
      entry->second = count_of(sources_);
      sources_.push_back(first_at_[joined]);
      mesh_.points.push_back(mesh_.points[first_at_[joined]]);
    } else if (is_new) {
      is_taken_[named] = true;
    }
    return entry->second;
  }

  const std::vector<Index>& sources() const { return sources_; }

 private:
  TriangleMesh& mesh_;
  /// For each vertex, the file's that it copies.
  std::vector<Index> sources_;
  std::vector<Index> first_at_;
  std::vector<Index> owner_;
  std::vector<bool> is_taken_;
  std::map<std::pair<Index, Index>, Index> others_;
};

}  // namespace

Surface separate_bodies(const Surface& surface, std::optional<double> join_tolerance,
                        bool keeps_only_largest) {
  const CleanMesh clean = clean_with_both_windings(surface, join_tolerance);
  require_closed(clean.mesh());
  const Skins skins = clean.mesh().triangles.empty()
                          ? Skins{}
                          : find_skins(with_closed_groups_apart(surface, clean));
  std::vector<Index> body_of_skin = BodyNumberer(surface, clean, skins).run();
  renumber_bodies(skins, keeps_only_largest, body_of_skin);

  Surface solid = surface;
  solid.joints = {.is_welded = true};
  solid.mesh.triangles.clear();
  VertexDealer dealer(clean, solid.mesh);
  std::vector<Index> sources;
  DataArray bodies{body_array, {}, 1, ScalarType::int32};
  for (Index face = 0; face < count_of(skins.of_face); ++face) {
    const Index body = body_of_skin[skins.of_face[face]];
    if (body == no_index || body == body_of_skin[skins.of_face[face ^ 1]]) {
      continue;
    }
    const Index source = sources.emplace_back(clean.source_triangle[face / 2]);
    Triangle& corners = solid.mesh.triangles.emplace_back(clean.mesh().triangles[face / 2]);
    for (int k = 0; k < 3; ++k) {
      const Index named = surface.mesh.triangles[source][k];
      corners[k] = dealer.vertex_for(corners[k], body,
                                     clean.vertex_of[named] == corners[k] ? named : no_index);
    }
    if (is_front(face)) {
      std::swap(corners[1], corners[2]);
    }
    bodies.values.push_back(body + 1);
  }
  gather(solid.point_arrays, dealer.sources());
  inherit_triangle_data(solid, surface.mesh.triangle_count(), sources);
  // A line has no area to carry heat into a solid.
  for (Group& group : solid.groups) {
    group.edges.clear();
  }
  std::erase_if(solid.cell_arrays, [](const DataArray& array) { return array.name == body_array; });
  solid.cell_arrays.push_back(std::move(bodies));
  return solid;
}

std::vector<Index> bodies_of(const Surface& surface, const std::vector<Index>& triangles) {
  std::vector<Index> bodies(triangles.size());
  if (const DataArray* numbers = find_array(surface.cell_arrays, body_array)) {
    parallel_for(bodies.size(), [&](std::size_t i) {
      bodies[i] = static_cast<Index>(numbers->values[triangles[i]]) - 1;
    });
  }
  return bodies;
}

}  // namespace surfheat
