#include "app/sweep/sweep_plan.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "app/interruption.hpp"
#include "app/sweep/sweep_report.hpp"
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

/// A resolved config's paths are absolute.
void add_paths(const nlohmann::ordered_json& setting, std::set<std::string>& paths) {
  if (setting.is_structured()) {
    for (const auto& item : setting.items()) {
      if (item.key() != "directory") {
        add_paths(item.value(), paths);
      }
    }
  } else if (setting.is_string() && setting.get<std::string>().starts_with('/')) {
    paths.insert(setting.get<std::string>());
  }
}

}  // namespace

SweepPlan plan_sweep(const Cases& cases, Notices& notices) {
  SweepPlan plan{.results = std::vector<CaseResult>(cases.names().size())};
  Grouping grouping;
  std::vector<std::string> changed;
  Notices unheard;  // Each case's run repeats them.
  for (std::size_t index = 0; index < plan.results.size(); ++index) {
    stop_if_interrupted();
    CaseResult& result = plan.results[index];
    try {
      const Config config = cases.config(index, unheard);
      plan.folder = config.output.directory.parent_path();
      plan.sample = index;
      add_paths(nlohmann::ordered_json::parse(config.resolved_json), plan.inputs);
      const StoredCase stored = cases.options().resume ? read_stored_case(config) : StoredCase{};
      if (stored.has_other_settings) {
        changed.push_back(cases.names()[index]);
      }
      if (stored.result) {
        result = *stored.result;
      } else {
        grouping.add(index, GeometryKeys(config));
      }
    } catch (const UnknownKey&) {
      throw;
    } catch (const InputError& error) {
      result = failure_of(index, error);
    }
    result.index = index;
  }
  if (plan.folder.empty()) {
    throw InputError(fmt::format("no case is valid; in {}: {}", cases.names().front(),
                                 plan.results.front().error));
  }
  if (!changed.empty()) {
    notices.note("run with other settings before, and so not kept: " + some_of(changed));
  }
  plan.groups = grouping.groups();
  return plan;
}

}  // namespace surfheat
