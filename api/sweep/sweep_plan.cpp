#include "api/sweep/sweep_plan.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "api/sweep/sweep_report.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "io/config/unknown_key.hpp"

namespace surfheat {
namespace {

/// Sorts cases by what they can share, and otherwise leaves them in their order.
class Grouping {
 public:
  void add(std::size_t index, const GeometryKeys& keys) {
    const std::size_t reading = readings_.emplace(keys.reading, readings_.size()).first->second;
    const std::size_t shaping = shapings_.emplace(keys.shaping, shapings_.size()).first->second;
    cases_.insert({reading, shaping, index});
  }

  std::vector<CaseQueue::Group> groups() const {
    std::vector<CaseQueue::Group> groups(readings_.size());
    for (const auto& [reading, shaping, index] : cases_) {
      groups[reading].push_back(index);
    }
    return groups;
  }

 private:
  /// Numbered as they first appear.
  std::map<std::string, std::size_t> readings_;
  std::map<std::string, std::size_t> shapings_;
  std::set<std::array<std::size_t, 3>> cases_;
};

}  // namespace

ValidCase first_valid_case(const Cases& cases) {
  std::string first_error;
  for (std::size_t index = 0; index < cases.names().size(); ++index) {
    stop_if_requested();
    try {
      Notices unheard;
      return {index, cases.config(index, unheard).output.directory.parent_path()};
    } catch (const UnknownKey&) {
      throw;
    } catch (const BadInput& error) {
      if (index == 0) {
        first_error = error.what();
      }
    }
  }
  throw BadInput(fmt::format("no case is valid; in {}: {}", cases.names().front(), first_error));
}

SweepPlan plan_sweep(const Cases& cases, const std::filesystem::path& folder, Notices& notices) {
  SweepPlan plan{.folder = folder, .results = std::vector<CaseResult>(cases.names().size())};
  Grouping grouping;
  CaseQueue::Group suspects;
  InputDigests digests;
  std::map<std::string, std::vector<std::string>> changed_cases;
  Notices unheard;  // Each case's run repeats them.
  for (std::size_t index = 0; index < plan.results.size(); ++index) {
    stop_if_requested();
    CaseResult& result = plan.results[index];
    try {
      Config config = cases.config(index, unheard);
      for (const auto& [key, path] : config.inputs.files) {
        plan.inputs.emplace(path, "the input " + key);
      }
      if (std::error_code ignored;
          cases.writes() &&
          std::filesystem::exists(running_mark(config.output.directory), ignored)) {
        suspects.push_back(index);
        result.index = index;
        continue;
      }
      StoredCase stored;
      // The input of a case that has never run is left for the rank that takes it to read.
      const GeometryKeys keys(config);
      if (std::error_code ignored;
          cases.options().run.resume && std::filesystem::exists(config.output.directory, ignored)) {
        digests.add_to(config);
        stored = read_stored_case(config);
      }
      if (!stored.changed_key.empty()) {
        changed_cases[stored.changed_key].push_back(cases.names()[index]);
      }
      if (stored.result) {
        result = *stored.result;
      } else {
        grouping.add(index, keys);
      }
    } catch (const UnknownKey&) {
      throw;
    } catch (const BadInput& error) {
      result = failure_of(index, error);
    }
    result.index = index;
  }
  for (const auto& [key, names] : changed_cases) {
    notices.note(fmt::format("{} has changed, so these run again: {}", key, some_of(names)));
  }
  plan.groups = grouping.groups();
  if (!suspects.empty()) {
    plan.groups.push_back(std::move(suspects));
  }
  return plan;
}

}  // namespace surfheat
