#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/sweep/case_result.hpp"
#include "core/context.hpp"
#include "io/config/sweep.hpp"

namespace surfheat {

/// Tells the user how a sweep goes: a line for each case, and each kind of notice once.
class SweepReport {
 public:
  SweepReport(const Sweep& sweep, Context& context) : sweep_(sweep), context_(context) {}

  /// `done` cases have a result, with this one. `rank` ran it, if there are ranks.
  void show(const CaseResult& result, std::size_t done, std::optional<int> rank);

  /// Names the cases whose warnings were held back, and the case of least misfit.
  void conclude(const std::vector<CaseResult>& results);

 private:
  struct Repeats {
    std::string message;
    /// The first is the one that was shown.
    std::vector<std::string> cases;
  };

  /// Whether it is the first of its kind. Messages of a kind differ only in numbers and paths.
  static bool is_new(const std::string& message, const std::string& name,
                     std::map<std::string, Repeats>& kinds);

  const Sweep& sweep_;
  Context& context_;
  std::map<std::string, Repeats> notes_;
  std::map<std::string, Repeats> warnings_;
};

}  // namespace surfheat
