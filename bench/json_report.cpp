#include "bench/json_report.hpp"

#include <nlohmann/json.hpp>

namespace surfheat::bench {
namespace {

using Json = nlohmann::ordered_json;

template <class Pairs>
Json object_of(const Pairs& pairs) {
  Json object = Json::object();
  for (const auto& [name, value] : pairs) {
    object[name] = value;
  }
  return object;
}

Json list_of(const std::vector<Bound>& bounds, const char* verdict) {
  Json list = Json::array();
  for (const Bound& bound : bounds) {
    list.push_back({{"name", bound.name},
                    {"value", bound.value},
                    {bound.is_floor ? "at_least" : "at_most", bound.limit},
                    {verdict, bound.holds()}});
  }
  return list;
}

Json list_of(const std::vector<Timing>& timings) {
  Json list = Json::array();
  for (const Timing& timing : timings) {
    list.push_back({{"implementation", timing.implementation},
                    {"seconds", timing.seconds},
                    {"phases", object_of(timing.phases)},
                    {"figures", object_of(timing.figures)}});
  }
  return list;
}

Json json_of(const Report::Entry& entry) {
  const Result& result = entry.result;
  if (!result.skipped.empty() || !result.error.empty()) {
    return {{"row", entry.row},
            {"work", result.work},
            {"status", result.error.empty() ? "skipped" : "failed"},
            {"reason", result.skipped + result.error}};
  }
  return {{"row", entry.row},
          {"work", result.work},
          {"status", result.has_failed() ? "failed" : "passed"},
          {"surface", result.surface},
          {"vertices", result.vertices},
          {"timings", list_of(result.timings)},
          {"checks", list_of(result.checks, "passed")},
          {"targets", list_of(result.targets, "met")}};
}

}  // namespace

std::string json_report(const Facts& facts, const std::vector<Report::Entry>& entries,
                        bool is_complete) {
  Json report{{"complete", is_complete}, {"setting", object_of(facts)}, {"results", Json::array()}};
  for (const Report::Entry& entry : entries) {
    report["results"].push_back(json_of(entry));
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace surfheat::bench
