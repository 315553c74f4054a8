#include "sim/domain.hpp"

#include <fmt/core.h>

#include <atomic>

#include "core/errors.hpp"
#include "core/fallback.hpp"
#include "core/meanwhile.hpp"
#include "core/parallel.hpp"
#include "core/words.hpp"
#include "mesh/locality.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/soundness.hpp"
#include "sim/setup_memory.hpp"

namespace surfheat {
namespace {

void report_repairs(const CleanMesh& clean, bool is_welded, Notices& notices) {
  if (clean.doubled_triangles > 0) {
    notices.note(
        fmt::format("{} with one of another group, and both count",
                    counted(clean.doubled_triangles, "triangle coincides", "triangles coincide")));
  }
  if (clean.joined_vertices > 0 && !is_welded) {
    notices.note(
        fmt::format("joined {} within {:.3g}, so that heat crosses the seams; "
                    "geometry.join_tolerance sets that distance, and false turns it off",
                    counted(clean.joined_vertices, "vertex to another", "vertices to others"),
                    clean.join_tolerance));
  }
  if (clean.degenerate_triangles + clean.repeated_triangles > 0) {
    notices.note(fmt::format("{} without area and {} carry no heat",
                             counted(clean.degenerate_triangles, "triangle", "triangles"),
                             counted(clean.repeated_triangles, "repeated one", "repeated ones")));
  }
  if (clean.unused_vertices > 0) {
    notices.note(counted(clean.unused_vertices, "vertex is unused, and holds NaN",
                         "vertices are unused, and hold NaN"));
  }
}

bool reads_normals(const Problem& problem) {
  bool reads = false;
  const auto include = [&](const Expression* formula) {
    reads = reads || (formula != nullptr && region::uses_normal(formula->code()));
  };
  for_each_value(problem,
                 [&](const Value& value) { include(std::get_if<Expression>(&value.source)); });
  for (const Material all = problem.all_materials(); const MaterialProperties& layer : all.layers) {
    const auto* tensor = layer.conduction ? std::get_if<Anisotropic>(&*layer.conduction) : nullptr;
    if (const auto* parts = tensor != nullptr ? std::get_if<0>(&tensor->direction) : nullptr) {
      std::ranges::for_each(*parts, [&](const Expression& part) { include(&part); });
    }
  }
  for (const RegionDefinition& definition : problem.regions) {
    const auto* faces = std::get_if<region::Where>(&definition.form);
    const auto* edges = std::get_if<region::BoundaryWhere>(&definition.form);
    include(faces != nullptr ? &faces->condition : nullptr);
    include(edges != nullptr ? &edges->condition : nullptr);
  }
  return reads;
}

CleanMesh unknowns_of(const Surface& surface, std::optional<double> join_tolerance) {
  const TriangleMesh& mesh = surface.mesh;
  CleanMesh clean = clean_mesh(surface, join_tolerance);
  if (clean.mesh().triangles.empty()) {
    throw join_tolerance > 0.0 && !clean_mesh(mesh, 0.0).own_mesh.triangles.empty()
        ? SettingError("geometry.join_tolerance", "it is so large that no triangle keeps any area")
        : SettingError("geometry.file", "no triangle of the surface has any area");
  }
  if (is_scattered(clean.mesh())) {
    sort_by_place(clean);
  }
  return clean;
}

}  // namespace

Domain::Domain(const Surface& surface, const Problem& problem, std::optional<double> join_tolerance,
               Notices& notices, SetupMemory* memory, bool is_clean, DomainStart start)
    : surface_(surface), memory_(memory) {
  // While a GPU tests the mesh, the host has time for this.
  auto whole = meanwhile([&] { return whole_region(surface.mesh); }, start.processor.is_gpu());
  if (is_clean) {
    clean_ = std::make_shared<const CleanMesh>(clean_already(surface.mesh));
  } else if (memory == nullptr) {
    clean_ = std::make_shared<const CleanMesh>(unknowns(join_tolerance, std::move(start), notices));
  } else {
    if (!memory->clean) {
      memory->clean = std::make_shared<const CleanMesh>(
          with_own_mesh(unknowns(join_tolerance, std::move(start), notices)));
    }
    clean_ = memory->clean;
  }
  if (clean_->joined_vertices > 0) {
    multiplicity_.resize(clean_->mesh().points.size());
    parallel_for(clean_->vertex_of.size(), [&](std::size_t vertex) {
      if (const Index unknown = clean_->vertex_of[vertex]; unknown != no_index) {
        std::atomic_ref(multiplicity_[unknown]).fetch_add(1, std::memory_order_relaxed);
      }
    });
  }
  report_repairs(*clean_, surface.joints.is_welded, notices);
  if (clean_->doubled_triangles > 0) {
    for (Index triangle = 0; const Index first : first_sheets(*clean_)) {
      if (first != triangle++) {
        doubles_.emplace(first, triangle - 1);
      }
    }
  }
  if (reads_normals(problem)) {
    normals_.emplace(*clean_);
  }
  regions_ = select_regions(problem, surface, *clean_);
  const bool has_same_counts = mesh().points.size() == surface.mesh.points.size() &&
                               mesh().triangles.size() == surface.mesh.triangles.size();
  regions_[region::all] = has_same_counts ? whole.get() : whole_region(mesh());
}

CleanMesh Domain::unknowns(std::optional<double> join_tolerance, DomainStart start,
                           Notices& notices) {
  const TriangleMesh& mesh = surface_.mesh;
  if (join_tolerance.value_or(0) < 0 && !mesh.triangles.empty() && !is_scattered(mesh)) {
    auto as_it_is = meanwhile([&] { return clean_already(mesh); }, start.processor.is_gpu());
    const auto is_fit = [&](Processor where) {
      return needs_no_cleaning(where, std::exchange(start.mesh, {}));
    };
    if (on_gpu_if_it_fits(start.processor, notices, is_fit)) {
      return as_it_is.get();
    }
    release();
  }
  return unknowns_of(surface_, join_tolerance);
}

// What it places and links serves the assembly too.
bool Domain::needs_no_cleaning(Processor processor, MirroredMesh copy) {
  const MeshView& mesh = placed_.emplace(processor, surface_.mesh, std::move(copy)).view();
  return has_area_everywhere(processor, mesh) &&
         is_one_sheet(processor, mesh, rings_.emplace(mesh));
}

std::shared_ptr<const CleanMesh> Domain::shared_clean() const {
  return clean_->borrowed == nullptr ? clean_
                                     : std::make_shared<const CleanMesh>(with_own_mesh(*clean_));
}

const MeshView& Domain::placed(Processor processor) const {
  if (!placed_ || placed_->view().processor != processor) {
    placed_.emplace(processor, mesh());
  }
  return placed_->view();
}

const EdgeRings& Domain::rings(Processor processor) const {
  return rings_ ? *rings_ : rings_.emplace(placed(processor));
}

void Domain::release() const {
  placed_.reset();
  rings_.reset();
}

const RawVector<Bounds>& Domain::runs() const {
  std::call_once(making_runs_, [this] { runs_ = bounds_of_runs(mesh()); });
  return runs_;
}

std::vector<Index> Domain::sheets_with(Index triangle) const {
  std::vector<Index> sheets{triangle};
  for (auto [each, end] = doubles_.equal_range(triangle); each != end; ++each) {
    sheets.push_back(each->second);
  }
  return sheets;
}

const Region* Domain::find_region(const std::string& name) const {
  const auto found = regions_.find(name);
  return found == regions_.end() ? nullptr : &found->second;
}

const Region& Domain::region(const std::string& name, const std::string& key) const {
  const Region* found = find_region(name);
  if (found == nullptr) {
    throw SettingError(
        key, fmt::format("nothing of region \"{}\" is left after geometry.remove; {}", name,
                         bounds_text()));
  }
  if (found->vertices.empty() && found->edges.empty() && !found->has_area()) {
    throw SettingError(key, fmt::format("region \"{}\" selects nothing, because the surface has no "
                                        "open edge; {}",
                                        name, bounds_text()));
  }
  return *found;
}

void Domain::refuse_without_triangles(const std::string& name, const std::string& key) const {
  const bool of_edges = !region(name, key).edges.empty();
  throw SettingError(
      key, fmt::format("this needs faces, but region \"{}\" {}; {}", name,
                       of_edges ? "is of edges"
                                : "has no area. Widen it, or for an open edge use `boundary`",
                       bounds_text()));
}

std::string Domain::bounds_text() const {
  const Bounds bounds = bounds_of(mesh());
  return fmt::format("the geometry spans {} to {} {}", point_text(bounds.min),
                     point_text(bounds.max), name_of(surface_.unit.value()));
}

std::vector<double> Domain::share_among_vertices(const Mirrored<double>& amounts) const {
  if (clean_->borrowed != nullptr) {
    return amounts.to_vector();
  }
  amounts.host();
  std::vector<double> shares(clean_->vertex_of.size());
  parallel_for(count_of(shares), [&](Index vertex) {
    const Index unknown = clean_->vertex_of[vertex];
    shares[vertex] = unknown == no_index ? 0 : amounts[unknown] / multiplicity(unknown);
  });
  return shares;
}

std::vector<double> Domain::mean_at_unknowns(const std::vector<double>& by_vertex, int components,
                                             int component) const {
  std::vector<double> means(clean_->mesh().points.size());
  const auto add = [&](std::size_t vertex) {
    if (const Index unknown = clean_->vertex_of[vertex]; unknown != no_index) {
      means[unknown] += by_vertex[vertex * components + component] / multiplicity(unknown);
    }
  };
  // Joined vertices add to one sum, so they take one chunk.
  const std::size_t count = clean_->vertex_of.size();
  parallel_for(count, add, multiplicity_.empty() ? default_chunk_size : count);
  return means;
}

}  // namespace surfheat
