#include "api/sweep/case_runner.hpp"

#include <chrono>
#include <fstream>
#include <new>
#include <utility>

#include "api/run/earlier_run.hpp"
#include "api/run/run.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "io/config/config.hpp"
#include "io/text/encoding.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

/// A later end does not count: an extended case would have other frames than a new one beside it.
bool can_go_on(Config config) {
  try {
    Notices unheard;  // The case's run repeats them.
    const std::optional<EarlierRun> earlier = find_earlier_run(config, unheard);
    return earlier && !earlier->is_complete && !earlier->is_extended;
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace

std::filesystem::path running_mark(const std::filesystem::path& case_folder) {
  return temporary_for(case_folder, "0");
}

Cases::Cases(const Case& problem, const SweepOptions& options, const Context& context,
             Notices& notices)
    : options_(options),
      context_(context),
      writes_(check_run_options(options.run)),
      sweep_(source_of(problem, context), notices) {
  if (options.run.output && options.run.output->empty()) {
    throw BadInput("--output: \"\" is not a folder");
  }
}

Config Cases::config(std::size_t index, Notices& notices) const {
  Config config = sweep_.config(index, notices);
  apply_options(options_.run, context_, config);
  config.output.directory /= names()[index];
  return config;
}

void CaseRunner::Listener::note(const std::string& message) {
  notes.push_back(as_utf8(message));
}

void CaseRunner::Listener::warn(const std::string& message) {
  warnings.push_back(as_utf8(message));
}

CaseRunner::CaseRunner(const Cases& cases, std::size_t sample, Isolation isolation)
    : cases_(cases), isolation_(std::move(isolation)), listener_(cases.context()) {
  Notices unheard;
  const Config config = cases.config(sample, unheard);
  sweep_folder_ = config.output.directory.parent_path();
  placing_errors(config, [&] { device_.emplace(config.solver.backend).wait(); });
}

CaseResult CaseRunner::run(std::size_t index, const std::function<void()>& on_begin) {
  if (cases_.options().check || !cases_.writes()) {
    return run_here(index, on_begin);
  }
  const std::filesystem::path mark = running_mark(sweep_folder_ / cases_.names()[index]);
  std::error_code ignored;
  CaseResult result;
  if (isolation_ && std::filesystem::exists(mark, ignored)) {
    try {
      result = isolation_(index);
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
  stop_if_requested();
  Config config = cases_.config(index, listener_);
  const bool check_only = cases_.options().check;
  if (!check_only) {
    digests_.add_to(config);
  }
  if (!check_only && cases_.options().run.resume) {
    if (StoredCase stored = read_stored_case(config); stored.result) {
      return std::move(*stored.result);
    }
    config.output.resume = can_go_on(config);
  }
  // The sweep has asked for all its cases at once what they may replace.
  const RunMode mode{.writes = cases_.writes(),
                     .keeps_frames = cases_.options().keeps_results,
                     .check_only = check_only,
                     .may_replace = true,
                     .on_begin = on_begin};
  const RunOutcome outcome = run_config(config, mode, device_.value(), &geometry_, listener_);
  if (check_only) {
    return {.status = CaseStatus::valid};
  }
  const auto& [columns, numbers] = outcome.history;
  return {.status = CaseStatus::complete,
          .columns = columns,
          .numbers = {numbers.end() - std::ssize(columns), numbers.end()},
          .misfit = outcome.misfit,
          .frames = outcome.result};
}

CaseResult failure_of(std::size_t index, const std::exception& cause) {
  return {.index = index, .status = CaseStatus::failed, .error = as_utf8(cause.what())};
}

}  // namespace surfheat
