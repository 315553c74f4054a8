#pragma once

#include <chrono>
#include <mutex>

#include "api/sweep/sweep_plan.hpp"
#include "api/sweep/sweep_report.hpp"

namespace surfheat {

/// Hands out a sweep's cases, takes their results, and keeps the table on the disk up to date. Any
/// thread may call it.
class Ledger {
 public:
  /// Shows the cases that have failed already, and writes the first table. But an earlier table
  /// stays until some case has passed its set-up.
  Ledger(const Cases& cases, SweepPlan plan, bool has_ranks, Context& context);

  /// Nothing once all are handed out, or after an interruption.
  std::optional<std::size_t> next(int rank);
  /// A case has passed its set-up.
  void begin();
  void record(CaseResult result, int rank);

  /// Writes the table if it has changed, unless that would take more than a twentieth of the time.
  void save_if_due() { save_if_due_by(Clock::now()); }
  /// The same, whatever it takes.
  void save_now() { save_if_due_by(Clock::time_point::max()); }

  /// Writes the last table. Then it throws Interrupted unless every case has had its turn.
  SweepResult conclude();

 private:
  using Clock = std::chrono::steady_clock;

  void save_if_due_by(Clock::time_point time);
  void save();
  std::size_t count(CaseStatus status) const;

  const Cases& cases_;
  Context& context_;
  std::filesystem::path table_file_;
  bool has_ranks_;
  bool writes_;
  Clock::time_point start_ = Clock::now();

  std::mutex mutex_;
  std::vector<CaseResult> results_;
  CaseQueue queue_;
  SweepReport report_;
  std::size_t done_ = 0;
  bool is_stopped_ = false;
  bool is_saved_ = false;
  bool keeps_earlier_table_;
  Clock::time_point due_;
};

}  // namespace surfheat
