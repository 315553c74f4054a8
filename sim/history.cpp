#include "sim/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/parallel_scan.hpp"
#include "mesh/measures.hpp"
#include "mesh/words.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

struct Summary {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  double weight = 0;
  /// Of weight times the distance from a level nearby, so that a high level costs no digits.
  double sum = 0;
};

/// Over `value(i)` with `weight(i)`, for i in [0, count).
template <class ValueAt, class WeightAt>
Summary summarise(std::size_t count, double level, const ValueAt& value, const WeightAt& weight) {
  return parallel_reduce(
      count, Summary{},
      [&](std::size_t i) {
        return Summary{value(i), value(i), weight(i), weight(i) * (value(i) - level)};
      },
      [](const Summary& a, const Summary& b) {
        return Summary{std::min(a.min, b.min), std::max(a.max, b.max), a.weight + b.weight,
                       a.sum + b.sum};
      });
}

}  // namespace

History::History(const Domain& domain, const Problem& problem, const Device& device)
    : probes_(locate_probes(problem.probes, domain.mesh(), device)) {
  for (const Probe& probe : problem.probes) {
    columns_.push_back("probe:" + probe.name);
  }
  for (const RegionDefinition& definition : problem.regions) {
    if (const Region* region = domain.find_region(definition.name)) {
      regions_.push_back(average_over(*region, domain.mesh()));
      for (const char* measure : {"mean:", "min:", "max:"}) {
        columns_.push_back(measure + definition.name);
      }
    }
  }
  for (const Condition& condition : problem.conditions) {
    columns_.push_back("power:" + condition.name);
  }
}

History::Average History::average_over(const Region& region, const TriangleMesh& mesh) {
  std::vector<double> weights(mesh.points.size());
  const RawVector<double> areas = tabulate(region.triangles.size(), [&](std::size_t i) {
    return triangle_area(mesh.corners(region.triangles[i]));
  });
  for (std::size_t i = 0; i < areas.size(); ++i) {
    for (const Index vertex : mesh.triangles[region.triangles[i]]) {
      weights[vertex] += areas[i];
    }
  }
  if (region.triangles.empty()) {
    for (const auto& [ends, triangle] : region.edges) {
      for (const Index vertex : ends) {
        weights[vertex] += norm(mesh.points[ends[0]] - mesh.points[ends[1]]);
      }
    }
  }
  if (region.triangles.empty() && region.edges.empty()) {
    for (const Index vertex : region.vertices) {
      weights[vertex] = 1;
    }
  }
  Average average{
      indices_where(mesh.vertex_count(), [&](Index vertex) { return weights[vertex] > 0; })};
  average.weights = tabulate(average.vertices.size(),
                             [&](std::size_t i) { return weights[average.vertices[i]]; });
  return average;
}

std::size_t History::find(const std::string& column, const std::string& key) const {
  const auto found = std::ranges::find(columns_, column);
  if (found == columns_.end()) {
    const std::optional<std::string> nearest = nearest_word(column, columns_);
    throw SettingError(key,
                       fmt::format("the history has no column \"{}\"; it has {}{}", column,
                                   fmt::join(columns_, ", "),
                                   nearest ? fmt::format(". Did you mean \"{}\"?", *nearest) : ""));
  }
  return static_cast<std::size_t>(found - columns_.begin());
}

std::vector<double> History::row(double time, const Temperatures& temperature,
                                 const FieldStatistics& field, const Totals& totals,
                                 const std::vector<double>& power) const {
  const StoredScale& scale = temperature.scale;
  const double level = scale.reference;
  std::vector<double> row{time, scale.temperature(field.min), scale.temperature(field.max),
                          scale.temperature(field.area_sum / totals.area),
                          level * totals.capacity + scale.unit * field.capacity_sum};
  for (const auto& [vertices, weights] : probes_) {
    const auto [a, b, c] = vertices;
    row.push_back(temperature[a] + weights.y * (temperature[b] - temperature[a]) +
                  weights.z * (temperature[c] - temperature[a]));
  }
  for (const Average& region : regions_) {
    const Summary found = summarise(
        region.vertices.size(), level,
        [&](std::size_t i) { return temperature[region.vertices[i]]; },
        [&](std::size_t i) { return region.weights[i]; });
    row.insert(row.end(), {level + found.sum / found.weight, found.min, found.max});
  }
  row.insert(row.end(), power.begin(), power.end());
  return row;
}

}  // namespace surfheat
