#include "sim/adaptation/working_mesh.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "mesh/refinement/refine.hpp"
#include "mesh/refinement/subdivision.hpp"
#include "mesh/repair/triangles.hpp"
#include "sim/adaptation/outlines.hpp"
#include "sim/radiation/scene.hpp"
#include "sim/regions/label_arrays.hpp"
#include "sim/regions/selector.hpp"
#include "sim/setup_memory.hpp"
#include "sim/solid/cell_refinement.hpp"
#include "sim/solid/solid_assembly.hpp"

namespace surfheat {
namespace {

/// Facets wider than a twentieth of the mesh are drawn as they are meant.
Refiner refiner_of(const Surface& surface, std::optional<double> join_tolerance, double size,
                   double mesh_tolerance) {
  return {surface, join_tolerance, size / 20, std::min(0.4 * mesh_tolerance, usual_sag)};
}

/// `edges` is by unknown. A vertex that asks for nothing keeps its longest edge.
std::vector<double> sizes_on(const TriangleMesh& mesh, const std::vector<Index>& unknown_of,
                             const std::vector<double>& edges, double least) {
  std::vector<double> sizes(mesh.points.size(), least);
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const double longest = longest_side(mesh.corners(triangle)) * (1 + 1e-9);
    for (const Index vertex : mesh.triangles[triangle]) {
      sizes[vertex] = std::max(sizes[vertex], longest);
    }
  }
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    if (unknown_of[vertex] != no_index) {
      sizes[vertex] = std::clamp(edges[unknown_of[vertex]], least, sizes[vertex]);
    }
  });
  return sizes;
}

std::shared_ptr<Scene> shared_scene(const Domain& domain, const Problem& problem) {
  auto scene = std::make_shared<Scene>(domain, problem);
  if (domain.memory() == nullptr) {
    return scene;
  }
  std::shared_ptr<Scene>& kept = domain.memory()->scene;
  return kept && kept->is_like(*scene) ? kept : kept = scene;
}

/// An opening stays as it is cut, so its outline must also follow its bends.
std::vector<Unresolved> unresolved_openings(const Surface& surface, const CleanMesh& clean,
                                            const Problem& problem, double mesh_tolerance) {
  const region::Names removed(problem.removed_regions.begin(), problem.removed_regions.end());
  region::Selector selector(problem, region::with_ingredients(problem, removed), surface, clean);
  std::vector<Unresolved> unresolved;
  for (const std::string& name : removed) {
    const Region region = selector.region(name);
    std::ranges::copy(unresolved_parts(clean.mesh(), region, true), std::back_inserter(unresolved));
    for (const RegionPart& part : region.parts) {
      // Chords that turn by a cut a^2 / 6 off a disc, and most are well short of the longest side.
      const double edge = part.cover.bend_radius * std::sqrt(6 * mesh_tolerance);
      if (longest_side(clean.mesh().corners(part.triangle)) > edge) {
        unresolved.push_back({part.triangle, edge});
      }
    }
  }
  return unresolved;
}

}  // namespace

WorkingMesh::WorkingMesh(Surface& given, const Problem& problem,
                         std::optional<double> join_tolerance, double mesh_tolerance,
                         Notices& notices, SetupMemory* memory, SolidStart start,
                         const Surface* original, DomainStart placing)
    : given_(given),
      problem_(problem),
      join_tolerance_(join_tolerance),
      mesh_tolerance_(mesh_tolerance),
      voxels_(std::move(start.voxels)) {
  const bool has_voxels = voxels_ && keeps_voxels(*voxels_, problem);
  domain_.emplace(given, problem, join_tolerance, notices, memory, has_voxels, std::move(placing));
  if (std::ranges::any_of(problem.conditions, looks_around)) {
    Notices told_already;
    scene_ = original == nullptr ? shared_scene(*domain_, problem)
                                 : shared_scene(Domain(*original, problem, join_tolerance,
                                                       told_already, nullptr, has_voxels),
                                                problem);
  }
  if (!problem.is_solid) {
    return;
  }
  if (voxels_ && !problem.contacts.empty()) {
    throw SettingError("contacts.0",
                       "a mask is one solid, whose labels are always bonded. For a "
                       "contact, give each part a closed mesh of its own");
  }
  if (has_voxels) {
    solid_.emplace(*domain_, problem, std::nullopt, voxels_, 0);
    return;
  }
  rounding_ = start.rounding;
  if (start.tree) {
    solid_.emplace(*domain_, problem, std::move(start.tree), voxels_, rounding_);
  } else {
    fill(first_tree(domain_->mesh(), problem, voxels_.get()));
  }
  first_cells_ = solid_->cells().size();
}

void WorkingMesh::fill(CellTree tree) {
  solid_.reset();
  const Index before = editable().mesh().vertex_count();
  for (int round = 0; round < 2 * CellTree::deepest_level; ++round) {
    const TriangleMesh& mesh = editable().mesh();
    const std::vector<double> edges = edges_for_tree(mesh, tree);
    if (edges.empty()) {
      break;
    }
    subdivide(editable(), sizes_on(mesh, all_indices(mesh.vertex_count()), edges, 0));
  }
  if (!refined_ || editable().mesh().vertex_count() > before) {
    take_edits();
  }
  solid_.emplace(*domain_, problem_, std::move(tree), voxels_, rounding_);
}

EditableMesh& WorkingMesh::editable() {
  if (!refiner_) {
    size_ = norm(bounds_of(given_.mesh).size());
    // A solid keeps every crease, since faces that touch or nearly do must stay as they lie.
    refiner_.emplace(
        refiner_of(given_, join_tolerance_, size_, problem_.is_solid ? 0 : mesh_tolerance_));
  }
  return refiner_->mesh();
}

// The vertices that outlines added are not the refiner's, so their neighbours ask for them.
std::vector<double> WorkingMesh::sizes_for(std::vector<double> edges) {
  const TriangleMesh& mesh = editable().mesh();
  const std::vector<Index>& unknown_of = domain_->clean().vertex_of;
  const std::vector<double> asked = edges;
  for (const Triangle& triangle : surface().mesh.triangles) {
    if (std::ranges::max(triangle) >= mesh.vertex_count() &&
        std::ranges::none_of(triangle, [&](Index each) { return unknown_of[each] == no_index; })) {
      const auto [a, b, c] = triangle;
      const double least =
          std::min({asked[unknown_of[a]], asked[unknown_of[b]], asked[unknown_of[c]]});
      for (const Index vertex : triangle) {
        edges[unknown_of[vertex]] = std::min(edges[unknown_of[vertex]], 1.3 * least);
      }
    }
  }
  return sizes_on(mesh, unknown_of, edges, shortest_edge * size_);
}

double WorkingMesh::unknowns_added_by(const std::vector<double>& widths) {
  return solid_->cells().size() - first_cells_ + surface().mesh.vertex_count() - given_vertices() +
         surfheat::unknowns_added_by(*solid_, widths);
}

bool WorkingMesh::split(const std::vector<double>& widths) {
  editable();
  std::optional<CellTree> tree = split_cells(*solid_, widths, shortest_edge * size_);
  if (tree) {
    fill(std::move(*tree));
  }
  return tree.has_value();
}

double WorkingMesh::vertices_added_by(const std::vector<double>& edges) {
  const std::vector<double> sizes = sizes_for(edges);
  return (estimate_triangle_count(editable(), sizes) - editable().faces().mesh.triangle_count()) /
         2;
}

bool WorkingMesh::refine(const std::vector<double>& edges) {
  const Index before = editable().mesh().vertex_count();
  subdivide(editable(), sizes_for(edges));
  if (editable().mesh().vertex_count() == before) {
    return false;
  }
  std::optional<CellTree> tree = solid_ ? std::optional(solid_->cells().tree) : std::nullopt;
  solid_.reset();
  take_edits();
  if (tree) {
    fill(std::move(*tree));
  }
  return true;
}

void WorkingMesh::take_edits() {
  Notices told_already;
  domain_.reset();
  const region::LabelArrays labels(given_, problem_);
  refined_ = refiner_->surface();
  domain_.emplace(*refined_, problem_, join_tolerance_, told_already);
  if (std::optional<Surface> cut =
          with_outlines(*domain_, problem_.is_solid ? on_surface(problem_) : problem_,
                        given_.mesh.vertex_count())) {
    domain_.reset();
    refined_ = std::move(cut);
    labels.restore(*refined_);
    domain_.emplace(*refined_, problem_, join_tolerance_, told_already);
  }
  labels.restore(*refined_);
}

std::vector<double> edges_to_resolve(const TriangleMesh& mesh,
                                     const std::vector<Unresolved>& unresolved) {
  std::vector<double> edges;
  const double least = unresolved.empty() ? 0 : shortest_edge * norm(bounds_of(mesh).size());
  for (const auto& [triangle, edge] : unresolved) {
    if (const double longest = longest_side(mesh.corners(triangle)); longest > 1.01 * least) {
      edges.resize(mesh.points.size(), HUGE_VAL);
      for (const Index vertex : mesh.triangles[triangle]) {
        edges[vertex] = std::min(edges[vertex], std::max(0.9 * edge, longest / 3));
      }
    }
  }
  return edges;
}

void resolve_openings(Surface& surface, const Problem& problem,
                      std::optional<double> join_tolerance, double mesh_tolerance) {
  const region::LabelArrays labels(surface, problem);
  std::optional<Refiner> refiner;
  std::optional<Surface> refined;
  const double size = norm(bounds_of(surface.mesh).size());
  constexpr int most_rounds = 16;
  constexpr Index most_vertices = 1'000'000;
  for (int round = 0; round < most_rounds; ++round) {
    Surface& current = refined ? *refined : surface;
    const CleanMesh clean = clean_mesh(current, join_tolerance);
    if (clean.mesh().triangles.empty() ||
        current.mesh.vertex_count() > surface.mesh.vertex_count() + most_vertices) {
      break;
    }
    const std::vector<double> edges = edges_to_resolve(
        clean.mesh(), unresolved_openings(current, clean, problem, mesh_tolerance));
    if (edges.empty()) {
      break;
    }
    if (!refiner) {
      refiner.emplace(refiner_of(surface, join_tolerance, size, mesh_tolerance));
    }
    subdivide(refiner->mesh(),
              sizes_on(refiner->mesh().mesh(), clean.vertex_of, edges, shortest_edge * size));
    refined = refiner->surface();
  }
  if (refined) {
    surface = std::move(*refined);
  }
}

}  // namespace surfheat
