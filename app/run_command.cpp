#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "app/commands.hpp"
#include "app/interruption.hpp"
#include "app/progress.hpp"
#include "app/recording.hpp"
#include "io/geometry/geometry.hpp"
#include "io/inputs/inputs.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_notes.hpp"
#include "sim/device_choice.hpp"
#include "sim/model/setting_error.hpp"
#include "sim/regions/names.hpp"
#include "sim/regions/removal.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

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

Geometry load_geometry(Config& config, PendingDevice& device, Console& console) {
  Geometry geometry = read_geometry(config.geometry, console);
  device.throw_if_refused();
  if (!geometry.surface.unit) {
    throw SettingError("geometry.unit",
                       fmt::format(R"({} does not tell what its coordinates measure; set unit to )"
                                   R"("m", "cm", "mm", "um", "nm" or "in")",
                                   config.geometry.file.string()));
  }
  load_inputs(
      config, geometry.surface, [&]() -> const Device& { return device.wait(console); }, console);
  reshape_geometry(geometry, config.geometry, console);
  if (!config.problem.removed_regions.empty()) {
    note_joined_vertices(geometry, console);
  }
  remove_regions(geometry.surface, config.problem, geometry.join_tolerance);
  return geometry;
}

/// Finds, without writing, the faults of the output folder that can be foreseen.
void check_output_folder(const Config& config) {
  const fs::path& folder = config.output.directory;
  std::error_code ignored;
  if (folder.empty() || (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))) {
    throw SettingError("output.directory", fmt::format("\"{}\" is not a folder", folder.string()));
  }
  try {
    require_room_for_result(folder);
    if (config.output.preview) {
      require_room_for_pictures(folder);
    }
  } catch (const InputError& error) {
    throw SettingError("output.directory", error.what());
  }
  const std::vector<fs::path> replaced = result_files(folder);
  const auto is_input = [&](const fs::path& path) {
    return fs::equivalent(path, config.geometry.file, ignored);
  };
  if (std::ranges::any_of(replaced, is_input) || (!replaced.empty() && is_input(folder))) {
    throw SettingError("output.directory", "the run would replace the result that it starts from");
  }
}

void clear_output_folder(const fs::path& folder) {
  std::error_code fault;
  fs::create_directories(folder, fault);
  if (fault) {
    throw SettingError("output.directory",
                       fmt::format("cannot make {}: {}", folder.string(), fault.message()));
  }
  remove_result(folder);
}

/// An array of the geometry that has the name of one that the run writes gets "input_" before it.
void add_solver_weights(Surface& surface, const Simulation& simulation,
                        std::vector<std::string> names) {
  names.insert(names.end(), {"vertex_area", "heat_capacity"});
  for (DataArray& array : surface.point_arrays) {
    if (std::ranges::count(names, array.name) > 0) {
      std::string name = array.name;
      while (find_array(surface.point_arrays, name) != nullptr) {
        name.insert(0, "input_");
      }
      array.name = name;
    }
  }
  surface.point_arrays.push_back({"vertex_area", simulation.vertex_area()});
  surface.point_arrays.push_back({"heat_capacity", simulation.heat_capacity()});
}

/// The geometry may be an earlier result, whose notes do not hold for this one.
void set_result_notes(Surface& surface, const Problem& problem) {
  surface.metadata.erase(difference_key);
  surface.metadata.erase(temperature_unit_key);
  if (problem.temperature_unit) {
    surface.metadata[temperature_unit_key] =
        problem.temperature_unit == TemperatureUnit::celsius ? "C" : "K";
  }
}

/// They serve only the selection of regions, and are no part of the result.
void drop_uncut_groups(Surface& surface, const Problem& problem) {
  for (const RegionDefinition& definition : problem.regions) {
    std::erase_if(surface.groups, [&](const Group& group) {
      return group.name == region::uncut_group(definition.name);
    });
  }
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
  add_solver_weights(geometry.surface, simulation, config.output.fields);
  drop_uncut_groups(geometry.surface, config.problem);
  set_result_notes(geometry.surface, config.problem);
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
