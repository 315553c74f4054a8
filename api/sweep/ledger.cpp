#include "api/sweep/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/sweep/sweep_table.hpp"
#include "core/context.hpp"
#include "core/words.hpp"
#include "io/text/files.hpp"

namespace surfheat {

Ledger::Ledger(const Cases& cases, SweepPlan plan, bool has_ranks, Context& context)
    : cases_(cases),
      context_(context),
      table_file_(plan.folder / sweep_table_name),
      has_ranks_(has_ranks),
      writes_(cases.writes() && !cases.options().check),
      results_(std::move(plan.results)),
      queue_(std::move(plan.groups)),
      report_(cases.sweep(), context),
      done_(count(CaseStatus::complete)),
      keeps_earlier_table_(writes_ && done_ == 0 && std::filesystem::exists(table_file_)) {
  context.say(fmt::format("sweep     {} {}{}\noutput    {}", results_.size(),
                          results_.size() == 1 ? "case" : "cases",
                          done_ > 0 ? fmt::format(", {} complete already", done_) : "",
                          cases.writes() ? plan.folder.string() : "in memory"));
  for (const CaseResult& result : results_) {
    if (result.status == CaseStatus::failed) {
      report_.show(result, ++done_, std::nullopt);
    }
  }
  save();
}

std::optional<std::size_t> Ledger::next(int rank) {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = is_stopped_ || context_.stop().age();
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
  context_.show(
      {Progress::Unit::cases, static_cast<double>(done_), static_cast<double>(results_.size())});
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
    context_.warn(failure.what());
    due_ = Clock::time_point::max();
  }
}

void Ledger::save() {
  constexpr int pause_over_work = 20;
  const Clock::time_point start = Clock::now();
  if (writes_ && !keeps_earlier_table_) {
    write_bytes(table_file_, table_text(cases_.sweep(), results_));
  }
  is_saved_ = true;
  due_ = start + pause_over_work * (Clock::now() - start);
}

std::size_t Ledger::count(CaseStatus status) const {
  return std::ranges::count(results_, status, &CaseResult::status);
}

SweepResult Ledger::conclude() {
  const std::scoped_lock lock(mutex_);
  report_.conclude(results_);
  const Sweep& sweep = cases_.sweep();
  SweepResult whole{.keys = sweep.keys(), .table = table_text(sweep, results_)};
  if (keeps_earlier_table_) {
    context_.note("no case passed its set-up, so the earlier results and their table stay");
  } else if (writes_) {
    save();
    whole.table_file = table_file_;
    context_.say(fmt::format(
        "{} of {} complete after {}; see {}", count(CaseStatus::complete), results_.size(),
        duration_text(std::chrono::duration<double>(Clock::now() - start_).count()),
        table_file_.string()));
  }
  if (count(CaseStatus::pending) + count(CaseStatus::interrupted) > 0) {
    if (writes_) {
      context_.note("the same command with --resume runs the rest");
    }
    throw Interrupted();
  }
  for (CaseResult& result : results_) {
    const std::string& name = sweep.names()[result.index];
    if (writes_ && result.status == CaseStatus::complete && !result.frames) {
      result.frames.emplace(table_file_.parent_path() / name);
    }
    whole.cases.push_back({name, std::string(name_of(result.status)), sweep.values(result.index),
                           result.columns, result.numbers, result.misfit, result.error,
                           result.frames});
  }
  return whole;
}

}  // namespace surfheat
