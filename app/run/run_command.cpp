#include "app/run/run_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/progress.hpp"
#include "app/run/output_folder.hpp"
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

std::string run_steps(Config& config, bool check_only, PendingDevice& pending, GeometryCache* cache,
                      Console& console) {
  PhaseClock clock;
  clock.enter("device");
  OutputFolder folder(config, check_only, console);
  if (!check_only && folder.earlier() != nullptr && folder.earlier()->is_complete) {
    console.say(config.output.directory.string() + " is complete already; nothing to do");
    return "";
  }
  clock.enter("geometry");
  Geometry geometry = cache != nullptr ? cache->load(config, pending, console)
                                       : load_geometry(config, pending, console);
  check_host_memory(config, geometry.surface, console);
  check_disk_space(config, geometry.surface);
  clock.enter("assemble");
  const Domain domain(geometry.surface, config.problem, geometry.join_tolerance, console,
                      cache != nullptr ? &cache->memory() : nullptr);
  clock.enter("device");
  const Device& device = pending.wait(console);
  check_device_memory(config, geometry.surface, device);
  clock.enter("assemble");
  Simulation simulation(domain, config.problem, config.solver, device, console, clock);
  folder.restore(simulation, console);

  const RunFacts run{config, geometry.surface, device, simulation};
  std::string plan = plan_text(run);
  if (check_only) {
    return plan;
  }
  console.say(plan);
  clock.enter("write");
  prepare_result_surface(geometry.surface, config, simulation);
  record_run(run, simulation, folder, clock, console);
  say_what_to_open(config.output, clock.total(), console);
  return plan;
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

std::string run_config(Config& config, bool check_only, PendingDevice& device, GeometryCache* cache,
                       Console& console) {
  return placing_errors(config,
                        [&] { return run_steps(config, check_only, device, cache, console); });
}

void run_command(const RunOptions& options, Console& console) {
  Config config = read_config(options.config, overrides_of(options), console);
  apply_flags(options, config);
  PendingDevice device =
      placing_errors(config, [&] { return PendingDevice(config.solver.backend); });
  const std::string plan = run_config(config, options.check, device, nullptr, console);
  if (options.check) {
    print_data(plan + '\n');
  }
}

}  // namespace surfheat
