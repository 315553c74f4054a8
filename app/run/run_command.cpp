#include "app/run/run_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/progress.hpp"
#include "app/run/recording.hpp"
#include "io/result/result_files.hpp"
#include "pipeline/placing_errors.hpp"
#include "pipeline/resources.hpp"
#include "pipeline/result_surface.hpp"

namespace surfheat {
namespace {

void say_what_to_open(const OutputSettings& output, double seconds, Console& console) {
  const auto has = [&](ResultFormat format) {
    return std::ranges::count(output.formats, format) > 0;
  };
  const std::string_view file = has(ResultFormat::xdmf)  ? xdmf_file_name
                                : has(ResultFormat::pvd) ? pvd_file_name
                                                         : vtkhdf_file_name;
  console.say(fmt::format("done in {}; open {} in ParaView", duration_text(seconds),
                          (output.directory / file).string()));
}

std::string run_steps(Config& config, const RunMode& mode, PendingDevice& pending,
                      GeometryCache* cache, Console& console) {
  PhaseClock clock;
  clock.enter("device");
  OutputFolder folder(config, mode, console);
  if (!mode.check_only && folder.earlier() != nullptr && folder.earlier()->is_complete) {
    console.say(config.output.directory.string() + " is complete already; nothing to do");
    return "";
  }
  clock.enter("geometry");
  Geometry geometry = cache != nullptr ? cache->load(config, pending, console)
                                       : load_geometry(config, pending, console);
  const bool is_resumed = folder.earlier() != nullptr;
  const MeshFacts earlier =
      is_resumed ? folder.restore_mesh(geometry.surface) : MeshFacts{.is_settled = false};
  config.solver.scrutiny = earlier.is_piloted ? Scrutiny::whole_mesh : Scrutiny::sample;
  check_host_memory(config, geometry.surface, console);
  check_disk_space(config, geometry.surface);
  clock.enter("assemble");
  WorkingMesh mesh(geometry.surface, config.problem, geometry.join_tolerance,
                   config.solver.mesh_tolerance, console,
                   cache != nullptr && !is_resumed ? &cache->memory() : nullptr);
  clock.enter("device");
  const Device& device = pending.wait(console);
  check_device_memory(config, geometry.surface, device);
  clock.enter("assemble");
  AdaptiveRun adaptive(
      mesh, config.problem, config.solver,
      {config.geometry.refine && !earlier.is_settled, !config.geometry.is_shell, is_resumed},
      device, console, clock);
  const auto facts = [&] {
    return RunFacts{config, adaptive.surface(), geometry.input_vertices, device,
                    adaptive.simulation()};
  };
  folder.restore(adaptive.simulation(), console);
  if (mode.check_only) {
    adaptive.release_notices();
    return plan_text(facts());
  }
  for (bool needs_pilot = !is_resumed && adaptive.wants_pilot();; needs_pilot = true) {
    if (needs_pilot) {
      adaptive.settle(stop_if_interrupted);
      check_disk_space(config, adaptive.surface());
    }
    adaptive.release_notices();
    std::string plan = plan_text(facts());
    console.say(plan);
    clock.enter("write");
    const ResultSurface result(adaptive.surface(), config, adaptive.simulation());
    if (record_run(facts(), adaptive, folder, clock, console)) {
      say_what_to_open(config.output, clock.total(), console);
      return plan;
    }
    console.note(
        fmt::format("the mesh put that run off by about {}, so it starts again on a finer one",
                    percent_text(adaptive.simulation().totals().mesh_error.share)));
  }
}

}  // namespace

std::vector<std::string> overrides_of(const RunOptions& options) {
  std::vector<std::string> overrides = options.overrides;
  if (options.backend) {
    overrides.push_back("solver.backend=" + *options.backend);
  }
  return overrides;
}

void apply_flags(const RunOptions& options, Config& config) {
  config.output.resume = options.resume;
  if (options.backend) {
    config.places["solver.backend"] = "--backend";
  }
  if (options.output) {
    config.output.directory = *options.output;
    config.places["output.directory"] = "--output";
  }
}

std::string run_config(Config& config, const RunMode& mode, PendingDevice& device,
                       GeometryCache* cache, Console& console) {
  return placing_errors(config, [&] { return run_steps(config, mode, device, cache, console); });
}

void run_command(const RunOptions& options, Console& console) {
  if (options.resume && options.overwrite) {
    throw InputError("--resume goes on from the result, and --overwrite discards it; give one");
  }
  Config config = read_config(options.config, overrides_of(options), console);
  apply_flags(options, config);
  PendingDevice device =
      placing_errors(config, [&] { return PendingDevice(config.solver.backend); });
  const std::string plan =
      run_config(config, {options.check, options.overwrite}, device, nullptr, console);
  if (options.check) {
    print_data(plan + '\n');
  }
}

}  // namespace surfheat
