#include "api/run/setup.hpp"

#include "api/run/resources.hpp"

namespace surfheat {

Setup::Setup(Config& config, PendingDevice& device, GeometryCache* cache,
             const OutputFolder* folder, Notices& notices, PhaseClock& clock)
    : config_(config), folder_(folder) {
  clock.enter("geometry");
  geometry_ = cache != nullptr ? cache->load(config, device, notices)
                               : load_geometry(config, device, notices);
  Surface& surface = geometry_.surface;
  const bool is_resumed = folder != nullptr && folder->earlier() != nullptr;
  const MeshFacts earlier =
      is_resumed ? folder->restore_mesh(surface) : MeshFacts{.is_settled = false};
  config.solver.scrutiny = earlier.is_piloted ? Scrutiny::whole_mesh : Scrutiny::sample;
  check_host_memory(config, surface, notices);
  if (folder != nullptr) {
    check_disk_space(config, surface);
  }

  clock.enter("assemble");
  mesh_.emplace(surface, config.problem, geometry_.join_tolerance, config.solver.mesh_tolerance,
                notices, cache != nullptr && !is_resumed ? &cache->memory() : nullptr);
  clock.enter("device");
  device_ = &device.wait(notices);
  check_device_memory(config, surface, *device_);
  clock.enter("assemble");
  const MeshRules rules{config.geometry.refine && !earlier.is_settled, !config.geometry.is_shell,
                        is_resumed};
  adaptive_.emplace(*mesh_, config.problem, config.solver, rules, *device_, notices, clock);
  if (is_resumed) {
    folder->restore(adaptive().simulation(), notices);
  }
}

RunFacts Setup::facts() {
  return {config_, adaptive().surface(), geometry_.input_vertices, *device_,
          adaptive().simulation()};
}

void Setup::settle() {
  adaptive().settle();
  if (folder_ != nullptr) {
    check_disk_space(config_, adaptive().surface());
  }
}

}  // namespace surfheat
