#include "api/run/setup.hpp"

#include <algorithm>

#include "api/run/resources.hpp"
#include "core/parallel.hpp"
#include "sim/radiation/sheets.hpp"
#include "sim/solid/cell_refinement.hpp"

namespace surfheat {

namespace {

double voxels_inside(const Geometry& geometry) {
  return geometry.voxels ? parallel_sum(geometry.voxels->mask.inside.size(),
                                        [&](std::size_t i) -> double {
                                          return geometry.voxels->mask.inside[i];
                                        })
                         : 0;
}

/// A run cannot change its physics midway.
void keep_the_first_law(const TriangleMesh& mesh, Problem& problem, Notices& notices) {
  for (Condition& condition : problem.conditions) {
    condition.exchanges = false;
  }
  if (!is_flat(mesh) && !is_convex(mesh)) {
    notices.warn(
        "this run began with radiation that goes to the surroundings alone, and goes on so. If its "
        "faces see "
        "each other, run it again from the start, without --resume");
  }
}

}  // namespace

Setup::Setup(Config& config, PendingDevice& device, GeometryCache* cache,
             const OutputFolder* folder, Notices& notices, PhaseClock& clock)
    : config_(config), device_(device), folder_(folder), notices_(notices) {
  clock.enter("geometry");
  const bool is_resumed = folder != nullptr && folder->earlier() != nullptr;
  MirroredMesh on_gpu;
  geometry_ = cache != nullptr
                  ? cache->load(config, device, notices)
                  : load_geometry(config, device, notices, is_resumed ? nullptr : &on_gpu);
  Surface& surface = geometry_.surface;
  // A resumed run must cast the very same rays, on the surface as it was before any refinement.
  const std::optional<Surface> original =
      is_resumed && std::ranges::any_of(config.problem.conditions, looks_around)
          ? std::optional(surface)
          : std::nullopt;
  const MeshFacts earlier =
      is_resumed ? folder->restore_mesh(surface) : MeshFacts{.is_settled = false};
  if (original && !earlier.rays) {
    keep_the_first_law(original->mesh, config.problem, notices);
  }
  config.solver.scrutiny = earlier.is_piloted ? Scrutiny::whole_mesh : Scrutiny::sample;
  SolidStart start{geometry_.voxels, std::nullopt, geometry_.rounding};
  if (is_resumed && config.problem.is_solid &&
      !(start.voxels && keeps_voxels(*start.voxels, config.problem))) {
    start.tree = folder->restore_tree();
  }
  const double voxels = voxels_inside(geometry_);
  check_host_memory(config, surface, voxels, notices);
  if (folder != nullptr) {
    check_disk_space(config, surface, voxels);
  }

  const double vertices = surface.mesh.vertex_count();
  device.expect(run_cost(std::max(vertices, voxels), device.usual_effort));
  clock.enter("device");
  // The tests for a clean mesh are about a quarter of an assembly.
  const Processor processor = device.processor_for(assembly_cost(vertices / 4));
  clock.enter("assemble");
  mesh_.emplace(surface, config.problem, geometry_.join_tolerance, config.solver.mesh_tolerance,
                notices, cache != nullptr && !is_resumed ? &cache->memory() : nullptr,
                std::move(start), original ? &*original : nullptr,
                DomainStart{processor, std::move(on_gpu)});
  clock.enter("device");
  try {
    check_device_memory(config, surface, cell_count(), device.wait());
  } catch (const BadInput&) {
    if (!device.give_up_gpu("the GPU has too little free memory")) {
      throw;
    }
  }
  clock.enter("assemble");
  const MeshRules rules{config.geometry.refine && !earlier.is_settled,
                        !config.geometry.is_shell,
                        is_resumed,
                        is_resumed ? std::optional(earlier.wall_layers) : std::nullopt,
                        earlier.rays,
                        earlier.is_extended};
  adaptive_.emplace(*mesh_, config.problem, config.solver, rules, device, notices, clock);
  device.tell_choice(notices);
  add_face_fields();
  if (is_resumed) {
    folder->restore(adaptive().simulation(), notices);
  }
}

RunFacts Setup::facts() {
  return {config_, adaptive().surface(), geometry_.input_vertices, adaptive().device(),
          adaptive().simulation()};
}

void Setup::settle() {
  adaptive().settle();
  device_.tell_choice(notices_);
  add_face_fields();
  if (folder_ != nullptr) {
    check_disk_space(config_, adaptive().surface(), cell_count());
  }
}

double Setup::cell_count() const {
  return mesh_->solid() != nullptr ? mesh_->solid()->cells().size() : 0;
}

void Setup::add_face_fields() {
  std::vector<std::string>& fields = config_.output.fields;
  for (const char* const name : {"temperature_front", "temperature_back"}) {
    if (adaptive().simulation().plan().wall_layers > 1 && std::ranges::count(fields, name) == 0) {
      fields.emplace_back(name);
    }
  }
}

}  // namespace surfheat
