#include "app/sweep_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "api/sweep/sweep.hpp"
#include "app/isolated_case.hpp"
#include "app/launch.hpp"

namespace surfheat {
namespace {

/// `ranks` may be null.
void lead(const Case& problem, const SweepOptions& options, Ranks* ranks, Console& console) {
  const SweepResult result = lead_sweep(problem, options, ranks, run_isolated, console);
  if (options.check) {
    print_data(result.table);
  }
  const auto failed = std::ranges::count(result.cases, "failed", &SweepCase::status);
  if (failed == 0) {
    return;
  }
  const std::string message = fmt::format("{} of {} cases failed", failed, result.cases.size());
  if (options.check) {
    throw BadInput(message + " the check");
  }
  throw std::runtime_error(
      result.table_file.empty()
          ? message
          : fmt::format("{}; {} gives the causes", message, result.table_file.string()));
}

/// It prints the error itself, because a launcher ends all ranks as soon as one has failed.
Ending lead_team(const Case& problem, const SweepOptions& options, Ranks& ranks, Console& console) {
  Ending ending = Ending::done;
  try {
    lead(problem, options, &ranks, console);
  } catch (const std::exception& error) {
    console.error(error.what());
    ending = dynamic_cast<const BadInput*>(&error) != nullptr      ? Ending::bad_input
             : dynamic_cast<const Interrupted*>(&error) != nullptr ? Ending::interrupted
                                                                   : Ending::failed;
  }
  dismiss_team(ranks, ending);
  return ending;
}

}  // namespace

void sweep_command(const Case& problem, const SweepOptions& options, Console& console) {
  if (const std::optional<std::size_t> index = enter_isolation(console)) {
    print_data(to_bytes(run_one_case(problem, options, *index, console)));
    return;
  }
  const std::unique_ptr<Ranks> ranks = join_launch();
  if (!ranks) {
    lead(problem, options, nullptr, console);
    return;
  }
  if (const int cores = share_of_cores(*ranks); console.threads == 0) {
    console.threads = cores;
  }
  const NeedsUnwinding until_dismissed(console);
  const Ending ending = ranks->rank() == 0
                            ? lead_team(problem, options, *ranks, console)
                            : work_in_team(*ranks, problem, options, run_isolated, console);
  console.mute();
  switch (ending) {
    case Ending::done:
      return;
    case Ending::failed:
      throw std::runtime_error("the sweep failed");
    case Ending::bad_input:
      throw BadInput("the sweep was refused");
    case Ending::interrupted:
      throw Interrupted();
  }
}

void report_usage_once(const BadInput& error, Console& console) {
  if (const std::unique_ptr<Ranks> ranks = join_launch()) {
    if (ranks->rank() == 0) {
      console.error(error.what());
    }
    console.mute();
  }
}

}  // namespace surfheat
