#include "api/run/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/data/handles.hpp"
#include "api/inputs/input_files.hpp"
#include "api/options.hpp"
#include "api/run/recording.hpp"
#include "api/run/result_surface.hpp"
#include "api/run/setup.hpp"
#include "core/call_scope.hpp"
#include "core/words.hpp"
#include "io/result/result_files.hpp"

namespace surfheat {
namespace {

void say_what_to_open(const Config& config, double seconds, Context& context) {
  const OutputSettings& output = config.output;
  const auto has = [&](ResultFormat format) {
    return std::ranges::count(output.formats, format) > 0;
  };
  const std::string_view file = has(ResultFormat::xdmf)  ? xdmf_file_name
                                : has(ResultFormat::pvd) ? pvd_file_name
                                                         : vtkhdf_file_name;
  const std::string inside = fmt::format(
      ", and {} for the inside", has(ResultFormat::xdmf) ? volume_index_name : volume_file_name);
  context.say(fmt::format("done in {}; open {} in ParaView{}", duration_text(seconds),
                          (output.directory / file).string(),
                          config.problem.is_solid ? inside : ""));
}

Result result_in(const OutputFolder& folder, const Config& config) {
  Result result(config.output.directory);
  result.state().run_id = run_id_in(folder.description());
  return result;
}

RunOutcome run_steps(Config& config, const RunMode& mode, PendingDevice& device,
                     GeometryCache* cache, Context& context) {
  PhaseClock clock;
  clock.enter("device");
  const std::unique_ptr<OutputFolder> folder =
      mode.writes ? std::make_unique<OutputFolder>(config, mode, context) : nullptr;
  const EarlierRun* earlier = folder ? folder->earlier() : nullptr;
  if (!mode.check_only && earlier != nullptr && earlier->is_complete) {
    context.say(config.output.directory.string() + " is complete already; nothing to do");
    return {.result = Result(config.output.directory)};
  }
  Setup setup(config, device, cache, folder.get(), context, clock);
  AdaptiveRun& adaptive = setup.adaptive();
  if (mode.check_only) {
    adaptive.release_notices();
    return {plan_text(setup.facts(), mode.writes)};
  }
  for (bool needs_pilot = earlier == nullptr && adaptive.wants_pilot();; needs_pilot = true) {
    if (needs_pilot) {
      setup.settle();
    }
    adaptive.release_notices();
    const RunFacts facts = setup.facts();
    RunOutcome outcome{plan_text(facts, mode.writes)};
    context.say(outcome.plan);
    clock.enter("write");
    const ResultSurface surface(adaptive.surface(), config, adaptive.simulation());
    if (folder ? record_in_folder(facts, adaptive, *folder, clock, context, outcome)
               : record_in_memory(facts, adaptive, mode.keeps_frames, clock, context, outcome)) {
      outcome.misfit = facts.simulation.totals().misfit;
      outcome.readings = facts.simulation.totals().readings;
      if (folder) {
        outcome.result = result_in(*folder, config);
        outcome.result->state().known_history = outcome.history;
        say_what_to_open(config, clock.total(), context);
      }
      return outcome;
    }
    const MeshError& error = facts.simulation.totals().mesh_error;
    context.note(
        error.ray_share > std::max(error.share, error.wall_share)
            ? fmt::format("the rays put that run off by about {}, so it starts again with more",
                          percent_text(error.ray_share))
            : fmt::format(
                  "the mesh put that run off by about {}, so it starts again on a finer one",
                  percent_text(std::max(error.share, error.wall_share))));
  }
}

/// The set-up that the config's surface keeps, if it is in memory and no other run is using that.
class BorrowedCache {
 public:
  BorrowedCache(const Case& problem, Config& config) {
    for (const SurfaceMesh& surface : problem.source().surfaces) {
      if (SurfaceMesh::State& state = surface.state(); state.held() == config.geometry.held) {
        lock_ = std::unique_lock(state.running, std::try_to_lock);
        if (lock_) {
          cache_ = &state.cache;
          if (std::exchange(state.cached_backend, config.solver.backend) != config.solver.backend) {
            *cache_ = {};
          }
          // The other files may have changed since the last run.
          InputDigests().add_to(config);
        }
        return;
      }
    }
  }

  GeometryCache* get() const { return cache_; }

 private:
  std::unique_lock<std::mutex> lock_;
  GeometryCache* cache_ = nullptr;
};

RunOutcome run_case(const Case& problem, const RunOptions& options, bool check_only,
                    Context& context) {
  const CallScope scope(context);
  if (options.resume && options.overwrite) {
    throw BadInput("--resume goes on from the result, and --overwrite discards it; give one");
  }
  const RunMode mode{.writes = check_run_options(options),
                     .check_only = check_only,
                     .may_replace = options.overwrite};
  Config config = read_config(source_of(problem, context), context);
  if (!mode.writes && config.places.contains("output.directory")) {
    context.note("the result stays in memory, and output.directory is not used without --output");
  }
  apply_options(options, context, config);
  config.output.resume = options.resume;
  PendingDevice device =
      placing_errors(config, [&] { return PendingDevice(config.solver.backend); });
  const BorrowedCache cache(problem, config);
  return run_config(config, mode, device, cache.get(), context);
}

}  // namespace

bool check_run_options(const RunOptions& options) {
  const bool writes = options.output || options.uses_config_folder;
  if (options.resume && !writes) {
    throw BadInput("--resume goes on from the result in a folder; name that with --output");
  }
  return writes;
}

ConfigSource source_of(const Case& problem, const Context& context) {
  ConfigSource source = problem.source().config;
  if (const std::optional<BackendChoice> backend = backend_of(context)) {
    source.overrides.push_back({fmt::format("solver.backend={}", name_of(*backend))});
  }
  return source;
}

void apply_options(const RunOptions& options, const Context& context, Config& config) {
  if (!context.backend.empty()) {
    config.places["solver.backend"] = "--backend";
  }
  if (options.output) {
    config.output.directory = *options.output;
    config.places["output.directory"] = "--output";
  }
}

RunOutcome run_config(Config& config, const RunMode& mode, PendingDevice& device,
                      GeometryCache* cache, Context& context) {
  try {
    return placing_errors(config, [&] { return run_steps(config, mode, device, cache, context); });
  } catch (const BadInput&) {
    throw;
  } catch (...) {
    // A stop or a lack of memory can come in the middle of any step.
    if (cache != nullptr) {
      *cache = {};
    }
    throw;
  }
}

Result run(const Case& problem, const RunOptions& options, Context& context) {
  return run_case(problem, options, false, context).result.value();
}

std::string check(const Case& problem, const RunOptions& options, Context& context) {
  return run_case(problem, options, true, context).plan;
}

}  // namespace surfheat
