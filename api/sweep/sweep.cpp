#include "api/sweep/sweep.hpp"

#include <utility>

#include "api/sweep/sweep_folder.hpp"
#include "core/call_scope.hpp"

namespace surfheat {

SweepResult lead_sweep(const Case& problem, const SweepOptions& options, Ranks* ranks,
                       const Isolation& isolation, Context& context) {
  const CallScope scope(context);
  const NeedsUnwinding unwinding(context);
  const Cases cases(problem, options, context, context);
  const ValidCase sample = first_valid_case(cases);
  const std::unique_ptr<FolderLock> lock =
      cases.writes() ? claim_folder(sample.sweep_folder, options) : nullptr;
  SweepPlan plan = plan_sweep(cases, sample.sweep_folder, context);
  if (cases.writes()) {
    check_sweep_folder(cases, sample.index, plan, context);
  }
  CaseRunner runner(cases, sample.index, isolation);
  if (ranks != nullptr) {
    prepare_team(*ranks, cases, sample.index);
  }
  stop_if_requested();
  if (lock) {
    tidy_sweep_folder(plan.folder);
  }

  Ledger ledger(cases, std::move(plan), ranks != nullptr, context);
  std::optional<std::size_t> index = ledger.next(0);
  std::future<void> service;
  if (ranks != nullptr) {
    service = serve_team(*ranks, ledger, context);
  }
  for (; index; index = ledger.next(0)) {
    ledger.record(runner.run(*index, [&] { ledger.begin(); }), 0);
    ledger.save_if_due();
  }
  if (service.valid()) {
    service.get();
  }
  return ledger.conclude();
}

CaseResult run_one_case(const Case& problem, const SweepOptions& options, std::size_t index,
                        Context& context) {
  const CallScope scope(context);
  const NeedsUnwinding unwinding(context);
  Notices unheard;
  const Cases cases(problem, options, context, unheard);
  return CaseRunner(cases, index).run_here(index, [] {});
}

SweepResult sweep(const Case& problem, const SweepOptions& options, Context& context) {
  return lead_sweep(problem, options, nullptr, {}, context);
}

}  // namespace surfheat
