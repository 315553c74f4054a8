#include "app/sweep/case_runner.hpp"

#include <chrono>
#include <fstream>
#include <new>
#include <utility>

#include "app/interruption.hpp"
#include "app/run/earlier_run.hpp"
#include "app/run/run_command.hpp"
#include "app/sweep/isolated_case.hpp"
#include "io/text/encoding.hpp"
#include "pipeline/placing_errors.hpp"

namespace surfheat {
namespace {

/// A later end does not count: an extended case would have other frames than a new one beside it.
bool can_go_on(Config config) {
  try {
    Notices unheard;  // The case's run repeats them.
    const std::optional<EarlierRun> earlier = find_earlier_run(config, unheard);
    return earlier && !earlier->is_complete && !earlier->is_extended;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Cases::Cases(const SweepOptions& options, Notices& notices)
    : options_(options), sweep_(options.run.config, overrides_of(options.run), notices) {
  if (options.run.output && options.run.output->empty()) {
    throw InputError("--output: \"\" is not a folder");
  }
}

Config Cases::config(std::size_t index, Notices& notices) const {
  Config config = sweep_.config(index, notices);
  apply_flags(options_.run, config);
  config.output.directory /= names()[index];
  return config;
}

void CaseRunner::Listener::note(const std::string& message) {
  notes.push_back(as_utf8(message));
}

void CaseRunner::Listener::warn(const std::string& message) {
  warnings.push_back(as_utf8(message));
}

CaseRunner::CaseRunner(const Cases& cases, std::size_t sample, Notices& notices) : cases_(cases) {
  Notices unheard;
  const Config config = cases.config(sample, unheard);
  sweep_folder_ = config.output.directory.parent_path();
  placing_errors(config, [&] { device_.emplace(config.solver.backend).wait(notices); });
}

CaseResult CaseRunner::run(std::size_t index, const std::function<void()>& on_begin) {
  if (cases_.options().run.check) {
    return run_here(index, on_begin);
  }
  const std::filesystem::path mark = running_mark(sweep_folder_ / cases_.names()[index]);
  std::error_code ignored;
  CaseResult result;
  if (std::filesystem::exists(mark, ignored)) {
    try {
      result = run_isolated(index);
    } catch (const Interrupted&) {
      return {.index = index, .status = CaseStatus::interrupted};
    } catch (const std::exception& cause) {
      result = failure_of(index, cause);
      result.has_begun = true;
      return result;
    }
  } else {
    std::ofstream(mark).close();
    result = run_here(index, on_begin);
  }
  std::filesystem::remove(mark, ignored);
  return result;
}

CaseResult CaseRunner::run_here(std::size_t index, const std::function<void()>& on_begin) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  CaseResult result;
  bool has_begun = false;
  try {
    result = run_or_throw(index, [&] {
      has_begun = true;
      on_begin();
    });
  } catch (const Interrupted&) {
    result.status = CaseStatus::interrupted;
  } catch (const std::bad_alloc&) {
    geometry_ = {};
    result = failure_of(index, std::runtime_error("out of memory"));
  } catch (const std::exception& cause) {
    result = failure_of(index, cause);
  }
  result.index = index;
  result.has_begun = has_begun;
  result.notes = std::exchange(listener_.notes, {});
  result.warnings = std::exchange(listener_.warnings, {});
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

CaseResult CaseRunner::run_or_throw(std::size_t index, const std::function<void()>& on_begin) {
  stop_if_interrupted();
  Config config = cases_.config(index, listener_);
  const bool check_only = cases_.options().run.check;
  if (!check_only) {
    digests_.add_to(config);
  }
  if (!check_only && cases_.options().resume) {
    if (StoredCase stored = read_stored_case(config); stored.result) {
      return std::move(*stored.result);
    }
    config.output.resume = can_go_on(config);
  }
  // The sweep has asked for all its cases at once what they may replace.
  run_config(config, {.check_only = check_only, .may_replace = true, .on_begin = on_begin},
             device_.value(), &geometry_, listener_);
  if (check_only) {
    return {.status = CaseStatus::valid};
  }
  // Read back, so that a resumed sweep has the same row from the same source.
  StoredCase stored = read_stored_case(config);
  if (!stored.result) {
    throw std::runtime_error(config.output.directory.string() + ": the result cannot be read back");
  }
  return std::move(*stored.result);
}

CaseResult failure_of(std::size_t index, const std::exception& cause) {
  return {.index = index, .status = CaseStatus::failed, .error = as_utf8(cause.what())};
}

}  // namespace surfheat
