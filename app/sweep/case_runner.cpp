#include "app/sweep/case_runner.hpp"

#include <chrono>
#include <new>
#include <utility>

#include "app/interruption.hpp"
#include "app/run/run_command.hpp"
#include "io/result/result_files.hpp"
#include "io/text/encoding.hpp"
#include "pipeline/placing_errors.hpp"

namespace surfheat {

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
  placing_errors(config, [&] { device_.emplace(config.solver.backend).wait(notices); });
}

CaseResult CaseRunner::run(std::size_t index) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  CaseResult result;
  try {
    result = run_or_throw(index);
  } catch (const Interrupted&) {
    result.status = CaseStatus::interrupted;
  } catch (const std::bad_alloc&) {
    geometry_ = {};
    result = failure_of(index, std::runtime_error("out of memory"));
  } catch (const std::exception& cause) {
    result = failure_of(index, cause);
  }
  result.index = index;
  result.notes = std::exchange(listener_.notes, {});
  result.warnings = std::exchange(listener_.warnings, {});
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

CaseResult CaseRunner::run_or_throw(std::size_t index) {
  stop_if_interrupted();
  Config config = cases_.config(index, listener_);
  const bool check_only = cases_.options().run.check;
  if (!check_only) {
    digests_.add_to(config);
    // The results that cannot go on have been removed by now.
    config.output.resume =
        cases_.options().resume && is_result_file(config.output.directory / checkpoint_file_name);
  }
  run_config(config, check_only, device_.value(), &geometry_, listener_);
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
