#include "app/sweep/sweep_command.hpp"

#include <stdexcept>

#include "app/interruption.hpp"
#include "app/sweep/isolated_case.hpp"
#include "app/sweep/launch.hpp"
#include "app/sweep/sweep_folder.hpp"
#include "app/sweep/team.hpp"
#include "kernels/parallel.hpp"

namespace surfheat {
namespace {

/// The whole sweep, as a single process or rank 0 sees it. `ranks` may be null.
void lead(const SweepOptions& options, Ranks* ranks, Console& console) {
  const Cases cases(options, console);
  const ValidCase sample = first_valid_case(cases);
  const std::unique_ptr<FolderLock> lock = claim_folder(sample.sweep_folder, options);
  SweepPlan plan = plan_sweep(cases, sample.sweep_folder, console);
  check_sweep_folder(cases, sample.index, plan, console);
  CaseRunner runner(cases, sample.index, console);
  if (ranks != nullptr) {
    prepare_team(*ranks, cases, sample.index);
  }
  stop_if_interrupted();
  if (!options.run.check) {
    tidy_sweep_folder(plan.folder);
  }

  Ledger ledger(cases, std::move(plan), ranks != nullptr, console);
  std::optional<std::size_t> index = ledger.next(0);
  std::future<void> service;
  if (ranks != nullptr) {
    service = serve_team(*ranks, ledger, console);
  }
  for (; index; index = ledger.next(0)) {
    ledger.record(runner.run(*index, [&] { ledger.begin(); }), 0);
    ledger.save_if_due();
  }
  if (service.valid()) {
    service.get();
  }
  ledger.conclude();
}

/// It prints the error itself, because a launcher ends all ranks as soon as one has failed.
Ending lead_team(const SweepOptions& options, Ranks& ranks, Console& console) {
  Ending ending = Ending::done;
  try {
    lead(options, &ranks, console);
  } catch (const std::exception& error) {
    console.error(error.what());
    ending = dynamic_cast<const InputError*>(&error) != nullptr    ? Ending::bad_input
             : dynamic_cast<const Interrupted*>(&error) != nullptr ? Ending::interrupted
                                                                   : Ending::failed;
  }
  dismiss_team(ranks, ending);
  return ending;
}

}  // namespace

void sweep_command(const SweepOptions& options, Console& console) {
  if (const std::optional<std::size_t> index = enter_isolation()) {
    defer_interruptions();
    Notices unheard;
    const Cases cases(options, unheard);
    print_data(to_bytes(CaseRunner(cases, *index, unheard).run_here(*index, [] {})));
    return;
  }
  const std::unique_ptr<Ranks> ranks = join_launch();
  if (!ranks) {
    defer_interruptions();
    lead(options, nullptr, console);
    return;
  }
  if (const int cores = share_of_cores(*ranks); !options.has_thread_count) {
    set_thread_count(cores);
  }
  defer_interruptions();
  const Ending ending = ranks->rank() == 0 ? lead_team(options, *ranks, console)
                                           : work_in_team(*ranks, options, console);
  console.mute();
  switch (ending) {
    case Ending::done:
      return;
    case Ending::failed:
      throw std::runtime_error("the sweep failed");
    case Ending::bad_input:
      throw InputError("the sweep was refused");
    case Ending::interrupted:
      throw Interrupted();
  }
}

void report_usage_once(const InputError& error, Console& console) {
  if (const std::unique_ptr<Ranks> ranks = join_launch()) {
    if (ranks->rank() == 0) {
      console.error(error.what());
    }
    console.mute();
  }
}

}  // namespace surfheat
