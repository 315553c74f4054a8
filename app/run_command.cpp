#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "app/commands.hpp"
#include "app/interruption.hpp"
#include "app/progress.hpp"
#include "app/run_report.hpp"
#include "io/geometry/geometry.hpp"
#include "io/inputs/inputs.hpp"
#include "io/result/history.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_writer.hpp"
#include "io/text/files.hpp"
#include "sim/device_choice.hpp"
#include "sim/model/setting_error.hpp"
#include "sim/regions/names.hpp"
#include "sim/regions/removal.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// Writes each frame as it comes, and shows the progress.
class Recorder final : public Observer {
 public:
  Recorder(const RunFacts& run, Console& console)
      : field_names_(run.config.output.fields),
        result_(open_result(run.config.output.directory, run.surface, run.config.output.fields,
                            run.config.output.formats)),
        history_(run.config.output.directory / history_file_name, run.simulation.history_columns()),
        progress_(console, run.config.problem.time.frame_times.back()) {}

  void on_frame(const Frame& frame) override {
    std::vector<std::vector<double>> fields;
    fields.reserve(field_names_.size());
    for (const std::string& name : field_names_) {
      fields.push_back(name == "heat_flux" ? frame.heat_flux() : frame.temperature());
    }
    result_->append(frame.time(), {fields.begin(), fields.end()});
    history_.append(frame.history());
    on_progress(frame.time());
  }

  void on_progress(double time) override {
    progress_.reach(time);
    stop_if_interrupted();
  }

  void finish() { result_->finish(); }

 private:
  std::vector<std::string> field_names_;
  std::unique_ptr<ResultWriter> result_;
  HistoryWriter history_;
  Progress progress_;
};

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

Geometry load_geometry(Config& config, Console& console) {
  Geometry geometry = read_geometry(config.geometry, console);
  if (!geometry.surface.unit) {
    throw SettingError("geometry.unit",
                       fmt::format(R"({} does not tell what its coordinates measure; set unit to )"
                                   R"("m", "cm", "mm", "um", "nm" or "in")",
                                   config.geometry.file.string()));
  }
  load_inputs(config, geometry.surface, console);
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

/// They serve only the selection of regions, and are no part of the result.
void drop_uncut_groups(Surface& surface, const Problem& problem) {
  for (const RegionDefinition& definition : problem.regions) {
    std::erase_if(surface.groups, [&](const Group& group) {
      return group.name == region::uncut_group(definition.name);
    });
  }
}

void simulate(const RunFacts& run, Simulation& simulation, PhaseClock& clock, Console& console) {
  const fs::path& folder = run.config.output.directory;
  const auto write_summary = [&](const std::string& status, const std::string& failure) {
    write_bytes(folder / summary_file_name, summary_json(run, status, failure, clock));
  };
  defer_interruptions();
  clear_output_folder(folder);
  try {
    Recorder recorder(run, console);
    simulation.run(recorder);
    recorder.finish();
  } catch (const Interrupted&) {
    write_summary("interrupted", "");
    throw;
  } catch (const std::exception& failure) {
    try {
      write_summary("failed", failure.what());
    } catch (const std::exception& second) {
      console.warn(second.what());
    }
    throw;
  }
  write_summary("complete", "");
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
  const std::unique_ptr<Device> device = open_device(config.solver.backend, console);
  clock.enter("geometry");
  Geometry geometry = load_geometry(config, console);
  clock.enter("assemble");
  const Domain domain(geometry.surface, config.problem, geometry.join_tolerance, console);
  Simulation simulation(domain, config.problem, config.solver, *device, console, clock);

  const RunFacts run{config, geometry.surface, *device, simulation};
  if (check_only) {
    print_data(plan_text(run) + '\n');
    return;
  }
  console.say(plan_text(run));
  clock.enter("write");
  add_solver_weights(geometry.surface, simulation, config.output.fields);
  drop_uncut_groups(geometry.surface, config.problem);
  simulate(run, simulation, clock, console);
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
