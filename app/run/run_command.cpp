#include <fmt/core.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/interruption.hpp"
#include "app/progress.hpp"
#include "app/run/output_folder.hpp"
#include "app/run/recording.hpp"
#include "app/run/result_surface.hpp"
#include "app/run/run_geometry.hpp"
#include "io/result/result_files.hpp"
#include "sim/device_choice.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

Config read_run_config(const RunOptions& options, Console& console) {
  std::vector<std::string> overrides = options.overrides;
  if (options.backend) {
    overrides.push_back("solver.backend=" + *options.backend);
  }
  Config config = read_config(options.config, overrides, console);
  if (options.backend) {
    config.places["solver.backend"] = "--backend";
  }
  if (options.output) {
    config.output.directory = *options.output;
    config.places["output.directory"] = "--output";
  }
  return config;
}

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

void run_config(Config& config, bool check_only, Console& console) {
  PhaseClock clock;
  clock.enter("device");
  check_output_folder(config);
  PendingDevice pending(config.solver.backend);
  clock.enter("geometry");
  Geometry geometry = load_geometry(config, pending, console);
  clock.enter("assemble");
  const Domain domain(geometry.surface, config.problem, geometry.join_tolerance, console);
  clock.enter("device");
  const Device& device = pending.wait(console);
  clock.enter("assemble");
  Simulation simulation(domain, config.problem, config.solver, device, console, clock);

  const RunFacts run{config, geometry.surface, device, simulation};
  if (check_only) {
    print_data(plan_text(run) + '\n');
    return;
  }
  console.say(plan_text(run));
  clock.enter("write");
  prepare_result_surface(geometry.surface, config, simulation);
  defer_interruptions();
  clear_output_folder(config.output.directory);
  record_run(run, simulation, clock, console);
  say_what_to_open(config.output, clock.total(), console);
}

}  // namespace

void run_command(const RunOptions& options, Console& console) {
  Config config = read_run_config(options, console);
  try {
    run_config(config, options.check, console);
  } catch (const SettingError& error) {
    throw InputError(fmt::format("{}: {}", config.place_of(error.key()), error.what()));
  }
}

}  // namespace surfheat
