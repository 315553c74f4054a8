#include "mesh/repair/shells.hpp"

#include <map>

#include "core/parallel_sets.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/part_sums.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/nesting.hpp"

namespace surfheat {
namespace {

/// Triangles that hang together through edges with exactly two.
struct Patch {
  /// Its first triangle.
  Index seed = 0;
  /// Has an open edge or is one-sided, and so encloses nothing.
  bool open = false;
  /// Ends at a non-manifold edge where no patch that could enclose something takes over.
  bool ends_at_rib = false;
  /// Meets others at an edge where their windings do not cancel.
  bool meets_wall = false;
  bool consistent = true;
  /// The area that keeps its winding, less the area that is reversed.
  double kept_area = 0;
};

bool runs_upward(const TriangleMesh& mesh, const BoolArray& reversed, Index side) {
  const auto [from, to] = side_ends(mesh.triangles, side);
  return (from < to) != (reversed[side / 3]);
}

/// Winds a patch like its seed.
void wind_patch(const TriangleMesh& mesh, const EdgeRings& rings, Patch& patch,
                BoolArray& is_reached, BoolArray& reversed) {
  is_reached[patch.seed] = true;
  for (std::vector<Index> pending{patch.seed}; !pending.empty();) {
    const Index triangle = pending.back();
    pending.pop_back();
    const double area = triangle_area(mesh.corners(triangle));
    patch.kept_area += reversed[triangle] ? -area : area;
    for (Index side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      const Index twin = rings.twin(side);
      if (twin == no_index) {
        continue;
      }
      const bool clash = runs_upward(mesh, reversed, side) == runs_upward(mesh, reversed, twin);
      if (!is_reached[twin / 3]) {
        is_reached[twin / 3] = true;
        reversed[twin / 3] = clash;
        pending.push_back(twin / 3);
      } else if (clash) {
        patch.open = true;
      }
    }
  }
}

/// Leaves each triangle's patch in `shells.of_triangle`.
std::vector<Patch> label_patches(const TriangleMesh& mesh, const EdgeRings& rings, Shells& shells) {
  ConcurrentSets sets(mesh.triangle_count());
  parallel_for(rings.side_count(), [&](Index side) {
    if (rings.twin(side) > side) {
      sets.merge(side / 3, rings.twin(side) / 3);
    }
  });
  std::vector<Patch> patches;
  for (const Index seed :
       indices_where(mesh.triangle_count(), [&](Index i) { return sets.find(i) == i; })) {
    shells.of_triangle[seed] = count_of(patches);
    patches.push_back({seed});
  }
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    if (const Index seed = sets.find(triangle); seed != triangle) {
      shells.of_triangle[triangle] = shells.of_triangle[seed];
    }
  });
  return patches;
}

/// Labels the patches, and winds each like most of its area.
std::vector<Patch> find_patches(const TriangleMesh& mesh, const EdgeRings& rings, Shells& shells) {
  std::vector<Patch> patches = label_patches(mesh, rings, shells);
  BoolArray is_open(patches.size());
  BoolArray clashes(patches.size());
  parallel_for(rings.side_count(), [&](Index side) {
    if (rings.is_open(side)) {
      set_shared(is_open[shells.of_triangle[side / 3]]);
    } else if (const Index twin = rings.twin(side);
               twin > side && side_ends(mesh.triangles, side) == side_ends(mesh.triangles, twin)) {
      set_shared(clashes[shells.of_triangle[side / 3]]);
    }
  });
  BoolArray is_reached(mesh.triangles.size());
  for (std::size_t i = 0; i < patches.size(); ++i) {
    patches[i].open = is_open[i];
    patches[i].consistent = !clashes[i];
    if (clashes[i]) {
      wind_patch(mesh, rings, patches[i], is_reached, shells.reversed);
    }
  }
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    shells.reversed[triangle] ^= patches[shells.of_triangle[triangle]].kept_area < 0;
  });
  return patches;
}

/// Unites the patches that may enclose something together: the halves of a box with a baffle.
DisjointSets unite_at_ribs(const TriangleMesh& mesh, const EdgeRings& rings, const Shells& shells,
                           std::vector<Patch>& patches) {
  DisjointSets sets(count_of(patches));
  const auto stands_for_rib = [&](Index side) {
    return rings.stands_for_edge(side) && !rings.is_open(side) && rings.twin(side) == no_index;
  };
  for (const Index side : indices_where(rings.side_count(), stands_for_rib)) {
    std::map<Index, int> balance;  // Zero for a patch that passes through the edge.
    rings.around(side, [&](Index each) {
      balance[shells.of_triangle[each / 3]] += runs_upward(mesh, shells.reversed, each) ? 1 : -1;
    });
    std::erase_if(balance,
                  [&](const auto& each) { return each.second == 0 || patches[each.first].open; });
    int total = 0;
    for (const auto& [patch, count] : balance) {
      sets.merge(patch, balance.begin()->first);
      total += count;
    }
    if (total != 0) {
      Patch& first = patches[balance.begin()->first];
      (balance.size() == 1 ? first.ends_at_rib : first.meets_wall) = true;
    }
  }
  return sets;
}

/// Each shell's tetrahedra share an `apex` on it, so that no digits are lost far from the origin.
void measure_shells(const TriangleMesh& mesh, const std::vector<Vec3>& apex, Shells& shells) {
  const auto shell_of = [&](Index triangle) { return shells.of_triangle[triangle]; };
  const auto add = [&](Index triangle, Vec3& area_and_volume) {
    const auto corners = mesh.corners(triangle);
    const Vec3 area = area_vector(corners);
    area_and_volume.x += norm(area);
    area_and_volume.y +=
        dot(corners[0] - apex[shell_of(triangle)], area) / (shells.reversed[triangle] ? -3 : 3);
  };
  const std::vector<Vec3> sums =
      sum_by_part<Vec3>(count_of(apex), mesh.triangle_count(), shell_of, add);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    shells.list[i].area = sums[i].x;
    shells.list[i].volume = shells.list[i].closed ? sums[i].y : 0;
  }
}

bool has_both_windings(const std::vector<Shell>& list) {
  return std::ranges::any_of(list, [](const Shell& each) { return each.volume > 0; }) &&
         std::ranges::any_of(list, [](const Shell& each) { return each.volume < 0; });
}

/// Which shells to reverse whole.
BoolArray inside_out(const Shells& shells, const std::vector<bool>& consistent) {
  const std::vector<Shell>& list = shells.list;
  BoolArray flags(list.size());
  for (Index shell = 0; shell < count_of(list); ++shell) {
    const Index leader =
        !shells.outermost.empty() && consistent[shell] ? shells.outermost[shell] : shell;
    flags[shell] = list[leader].volume < 0;
  }
  return flags;
}

}  // namespace

Shells oriented_shells(const TriangleMesh& clean) {
  Shells shells{{}, std::vector<Index>(clean.triangles.size()), BoolArray(clean.triangles.size())};
  const EdgeRings rings(clean);
  std::vector<Patch> patches = find_patches(clean, rings, shells);
  DisjointSets sets = unite_at_ribs(clean, rings, shells, patches);

  std::vector<Index> shell_of(patches.size());
  std::vector<bool> consistent;
  std::vector<Vec3> apex;
  for (Index patch = 0; patch < count_of(patches); ++patch) {
    const Index lowest = sets.find(patch);
    shell_of[patch] = lowest == patch ? count_of(shells.list) : shell_of[lowest];
    if (lowest == patch) {
      shells.list.push_back({true});
      consistent.push_back(true);
      apex.push_back(clean.corners(patches[patch].seed)[0]);
    }
    Shell& shell = shells.list[shell_of[patch]];
    shell.closed = shell.closed && !patches[patch].open && !patches[patch].ends_at_rib;
    shell.has_inner_wall = shell.has_inner_wall || patches[patch].meets_wall;
    if (!patches[patch].consistent) {
      consistent[shell_of[patch]] = false;
    }
  }
  parallel_for(clean.triangle_count(), [&](Index triangle) {
    shells.of_triangle[triangle] = shell_of[shells.of_triangle[triangle]];
  });
  measure_shells(clean, apex, shells);

  if (has_both_windings(shells.list)) {
    shells.outermost = outermost_shells(clean, shells);
  }
  const BoolArray reverse = inside_out(shells, consistent);
  for (std::size_t shell = 0; shell < reverse.size(); ++shell) {
    shells.list[shell].volume *= reverse[shell] ? -1 : 1;
  }
  parallel_for(clean.triangle_count(), [&](Index triangle) {
    shells.reversed[triangle] ^= reverse[shells.of_triangle[triangle]];
  });
  return shells;
}

std::vector<Vec3> outward_normals(const TriangleMesh& clean) {
  return outward_normals(clean, oriented_shells(clean).reversed);
}

std::vector<Vec3> outward_normals(const TriangleMesh& clean, const BoolArray& reversed) {
  TriangleMesh oriented = clean;
  parallel_for(clean.triangle_count(), [&](Index triangle) {
    if (reversed[triangle]) {
      std::swap(oriented.triangles[triangle][1], oriented.triangles[triangle][2]);
    }
  });
  return vertex_normals(oriented);
}

}  // namespace surfheat
