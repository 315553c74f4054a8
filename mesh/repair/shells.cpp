#include "mesh/repair/shells.hpp"

#include <map>

#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/nesting.hpp"

namespace surfheat {
namespace {

/// Triangles that hang together through edges with exactly two.
struct Patch {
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

bool runs_upward(const TriangleMesh& mesh, const Flags& reversed, Index side) {
  const auto [from, to] = side_ends(mesh.triangles, side);
  return (from < to) != (reversed[side / 3]);
}

/// Gives the patch of `seed` the number `label`, and the winding of `seed`.
Patch grow_patch(const TriangleMesh& mesh, const EdgeRings& rings, Index seed, Index label,
                 Shells& shells) {
  Patch patch;
  shells.of_triangle[seed] = label;
  for (std::vector<Index> pending{seed}; !pending.empty();) {
    const Index triangle = pending.back();
    pending.pop_back();
    const double area = triangle_area(mesh.corners(triangle));
    patch.kept_area += shells.reversed[triangle] ? -area : area;
    for (Index side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      const Index twin = rings.twin(side);
      if (twin == no_index) {
        patch.open = patch.open || rings.is_open(side);
        continue;
      }
      const bool clash =
          runs_upward(mesh, shells.reversed, side) == runs_upward(mesh, shells.reversed, twin);
      patch.consistent = patch.consistent && !clash;
      if (shells.of_triangle[twin / 3] == no_index) {
        shells.of_triangle[twin / 3] = label;
        shells.reversed[twin / 3] = clash;
        pending.push_back(twin / 3);
      } else if (clash) {
        patch.open = true;
      }
    }
  }
  return patch;
}

/// Leaves each triangle's patch in `shells.of_triangle`, wound like most of its area.
std::vector<Patch> find_patches(const TriangleMesh& mesh, const EdgeRings& rings, Shells& shells) {
  std::vector<Patch> patches;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    if (shells.of_triangle[triangle] == no_index) {
      patches.push_back(grow_patch(mesh, rings, triangle, count_of(patches), shells));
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
  for (Index side = 0; side < rings.side_count(); ++side) {
    if (!rings.stands_for_edge(side) || rings.is_open(side) || rings.twin(side) != no_index) {
      continue;
    }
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

void measure_shells(const TriangleMesh& mesh, Shells& shells) {
  // Each shell's tetrahedra share an apex on it, so that no digits are lost far from the origin.
  std::vector<Vec3> apex(shells.list.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const Index index = shells.of_triangle[triangle];
    Shell& shell = shells.list[index];
    const auto corners = mesh.corners(triangle);
    if (shell.area == 0) {
      apex[index] = corners[0];
    }
    const Vec3 area = area_vector(corners);
    shell.area += norm(area);
    if (shell.closed) {
      shell.volume += dot(corners[0] - apex[index], area) / (shells.reversed[triangle] ? -3 : 3);
    }
  }
}

/// Which shells to reverse whole.
Flags inside_out(const TriangleMesh& mesh, const Shells& shells,
                 const std::vector<bool>& consistent) {
  const std::vector<Shell>& list = shells.list;
  const bool mixed = std::ranges::any_of(list, [](const Shell& each) { return each.volume > 0; }) &&
                     std::ranges::any_of(list, [](const Shell& each) { return each.volume < 0; });
  const std::vector<Index> outermost =
      mixed ? outermost_shells(mesh, shells) : std::vector<Index>();
  Flags flags(list.size());
  for (Index shell = 0; shell < count_of(list); ++shell) {
    const Index leader = mixed && consistent[shell] ? outermost[shell] : shell;
    flags[shell] = list[leader].volume < 0;
  }
  return flags;
}

}  // namespace

Shells oriented_shells(const TriangleMesh& clean) {
  Shells shells{{}, std::vector(clean.triangles.size(), no_index), Flags(clean.triangles.size())};
  const EdgeRings rings(clean);
  std::vector<Patch> patches = find_patches(clean, rings, shells);
  DisjointSets sets = unite_at_ribs(clean, rings, shells, patches);

  std::vector<Index> shell_of(patches.size());
  std::vector<bool> consistent;
  for (Index patch = 0; patch < count_of(patches); ++patch) {
    const Index lowest = sets.find(patch);
    shell_of[patch] = lowest == patch ? count_of(shells.list) : shell_of[lowest];
    if (lowest == patch) {
      shells.list.push_back({true});
      consistent.push_back(true);
    }
    Shell& shell = shells.list[shell_of[patch]];
    shell.closed = shell.closed && !patches[patch].open && !patches[patch].ends_at_rib;
    shell.has_inner_wall = shell.has_inner_wall || patches[patch].meets_wall;
    if (!patches[patch].consistent) {
      consistent[shell_of[patch]] = false;
    }
  }
  for (Index& label : shells.of_triangle) {
    label = shell_of[label];
  }
  measure_shells(clean, shells);

  const Flags reverse = inside_out(clean, shells, consistent);
  for (std::size_t shell = 0; shell < reverse.size(); ++shell) {
    shells.list[shell].volume *= reverse[shell] ? -1 : 1;
  }
  parallel_for(clean.triangle_count(), [&](Index triangle) {
    shells.reversed[triangle] ^= reverse[shells.of_triangle[triangle]];
  });
  return shells;
}

std::vector<Vec3> outward_normals(const TriangleMesh& clean) {
  const Flags reversed = oriented_shells(clean).reversed;
  TriangleMesh oriented = clean;
  parallel_for(clean.triangle_count(), [&](Index triangle) {
    if (reversed[triangle]) {
      std::swap(oriented.triangles[triangle][1], oriented.triangles[triangle][2]);
    }
  });
  return vertex_normals(oriented);
}

}  // namespace surfheat
