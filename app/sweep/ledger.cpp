#include "app/sweep/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/interruption.hpp"
#include "app/progress.hpp"
#include "app/sweep/sweep_table.hpp"
#include "io/text/files.hpp"

namespace surfheat {

Ledger::Ledger(const Cases& cases, SweepPlan plan, bool has_ranks, Console& console)
    : cases_(cases),
      console_(console),
      table_file_(plan.folder / sweep_table_name),
      has_ranks_(has_ranks),
      results_(std::move(plan.results)),
      queue_(std::move(plan.groups)),
      report_(cases.sweep(), console),
      done_(count(CaseStatus::complete)),
      keeps_earlier_table_(done_ == 0 && std::filesystem::exists(table_file_)) {
  console.say(fmt::format(
      "sweep     {} {}{}\noutput    {}", results_.size(), results_.size() == 1 ? "case" : "cases",
      done_ > 0 ? fmt::format(", {} complete already", done_) : "", plan.folder.string()));
  for (const CaseResult& result : results_) {
    if (result.status == CaseStatus::failed) {
      report_.show(result, ++done_, std::nullopt);
    }
  }
  save();
}

std::optional<std::size_t> Ledger::next(int rank) {
  const std::scoped_lock lock(mutex_);
  try {
    stop_if_interrupted();
  } catch (const Interrupted&) {
    is_stopped_ = true;
  }
  return is_stopped_ ? std::nullopt : queue_.next(rank);
}

void Ledger::begin() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(keeps_earlier_table_, false)) {
    save();
  }
}

void Ledger::record(CaseResult result, int rank) {
  const std::scoped_lock lock(mutex_);
  report_.show(result, ++done_, has_ranks_ ? std::optional(rank) : std::nullopt);
  is_stopped_ = is_stopped_ || result.status == CaseStatus::interrupted;
  is_saved_ = false;
  keeps_earlier_table_ =
      keeps_earlier_table_ && !result.has_begun && result.status != CaseStatus::complete;
  result.notes = result.warnings = {};
  const std::size_t index = result.index;
  results_.at(index) = std::move(result);
}

void Ledger::save_if_due_by(Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  if (is_saved_ || time < due_) {
    return;
  }
  try {
    save();
  } catch (const std::exception& failure) {
    // Cases are still running. The last attempt decides how the sweep ends.
    console_.warn(failure.what());
    due_ = Clock::time_point::max();
  }
}

void Ledger::save() {
  constexpr int pause_over_work = 20;
  const Clock::time_point start = Clock::now();
  if (!cases_.options().run.check && !keeps_earlier_table_) {
    write_bytes(table_file_, table_text(cases_.sweep(), results_));
  }
  is_saved_ = true;
  due_ = start + pause_over_work * (Clock::now() - start);
}

std::size_t Ledger::count(CaseStatus status) const {
  return std::ranges::count(results_, status, &CaseResult::status);
}

void Ledger::conclude() {
  const std::scoped_lock lock(mutex_);
  const bool check_only = cases_.options().run.check;
  report_.conclude(results_);
  if (check_only) {
    print_data(table_text(cases_.sweep(), results_));
  } else if (keeps_earlier_table_) {
    console_.note("no case passed its set-up, so the earlier results and their table stay");
  } else {
    save();
    console_.say(fmt::format(
        "{} of {} complete after {}; see {}", count(CaseStatus::complete), results_.size(),
        duration_text(std::chrono::duration<double>(Clock::now() - start_).count()),
        table_file_.string()));
  }
  if (count(CaseStatus::pending) + count(CaseStatus::interrupted) > 0) {
    if (!check_only) {
      console_.note("the same command with --resume runs the rest");
    }
    throw Interrupted();
  }
  if (const std::size_t failed = count(CaseStatus::failed); failed > 0) {
    const std::string message = fmt::format("{} of {} cases failed", failed, results_.size());
    if (check_only) {
      throw InputError(message + " the check");
    }
    throw std::runtime_error(keeps_earlier_table_ ? message
                                                  : fmt::format("{}; {} gives the causes", message,
                                                                table_file_.string()));
  }
}

}  // namespace surfheat
