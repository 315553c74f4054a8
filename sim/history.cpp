#include "sim/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/parallel_scan.hpp"
#include "core/words.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

struct Summary {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  double weight = 0;
  /// Of weight times the distance from a level nearby, so that a high level costs no digits.
  double sum = 0;
};

/// Over `value(i)` with `weight(i)`, for i in [0, count). The extremes leave out those `is_beyond`.
template <class ValueAt, class WeightAt>
Summary summarise(const std::vector<bool>& is_beyond, double level, const ValueAt& value,
                  const WeightAt& weight) {
  return parallel_reduce(
      is_beyond.size(), Summary{},
      [&](std::size_t i) {
        return Summary{is_beyond[i] ? HUGE_VAL : value(i), is_beyond[i] ? -HUGE_VAL : value(i),
                       weight(i), weight(i) * (value(i) - level)};
      },
      [](const Summary& a, const Summary& b) {
        return Summary{std::min(a.min, b.min), std::max(a.max, b.max), a.weight + b.weight,
                       a.sum + b.sum};
      });
}

double value_at(const LocatedProbe& probe, const Temperatures& temperature) {
  const auto [a, b, c] = probe.vertices;
  return temperature[a] + probe.weights.y * (temperature[b] - temperature[a]) +
         probe.weights.z * (temperature[c] - temperature[a]);
}

/// The area, or else the length, that each vertex stands for; or else 1.
std::vector<double> weights_in(const Region& region, const TriangleMesh& mesh) {
  std::vector<double> weights(mesh.points.size());
  const RawVector<double> areas = tabulate(region.triangles.size(), [&](std::size_t i) {
    const Index triangle = region.triangles[i];
    return region.part_of(triangle) == nullptr ? triangle_area(mesh.corners(triangle)) : 0;
  });
  for (std::size_t i = 0; i < areas.size(); ++i) {
    for (const Index vertex : mesh.triangles[region.triangles[i]]) {
      weights[vertex] += areas[i];
    }
  }
  for (const RegionPart& part : region.parts) {
    for (int k = 0; k < 3; ++k) {
      weights[mesh.triangles[part.triangle][k]] +=
          3 * part.cover.moments[k] * triangle_area(mesh.corners(part.triangle));
    }
  }
  for (const RegionEdge& edge :
       std::span(region.edges).first(region.has_area() ? 0 : region.edges.size())) {
    const auto [from, to] = edge.vertices;
    weights[from] += edge.shares[0] * norm(mesh.points[from] - mesh.points[to]);
    weights[to] += edge.shares[1] * norm(mesh.points[from] - mesh.points[to]);
  }
  if (!region.has_area() && region.edges.empty()) {
    for (const Index vertex : region.vertices) {
      weights[vertex] = 1;
    }
  }
  return weights;
}

/// The centre of each crossed triangle's and edge's part, and where the outline meets their sides.
std::vector<LocatedProbe> points_on_outline(const Region& region, const TriangleMesh& mesh) {
  std::vector<LocatedProbe> points;
  const auto add_crossings = [&](const RegionPart& part, Index a, Index b) {
    for (const auto& [from, to] : {Edge{a, b}, Edge{b, a}}) {
      if (const auto share = part.crossing(mesh.points[from], mesh.points[to])) {
        points.push_back({{from, to, to}, {1 - *share, *share, 0}});
      }
    }
  };
  for (const RegionPart& part : region.parts) {
    const Triangle& corners = mesh.triangles[part.triangle];
    points.push_back({corners, part.cover.moments / part.cover.mean()});
    for (int k = 0; k < 3; ++k) {
      add_crossings(part, corners[k], corners[(k + 1) % 3]);
    }
  }
  for (const auto& [ends, triangle, shares, condition] : region.edges) {
    if (!condition.empty()) {
      points.push_back(
          {{ends[0], ends[1], ends[1]}, Vec3{shares[0], shares[1]} / (shares[0] + shares[1])});
      add_crossings({triangle, condition}, ends[0], ends[1]);
    }
  }
  return points;
}

}  // namespace

History::History(const Domain& domain, const Problem& problem, const Device& device)
    : probes_(locate_probes(problem.probes, domain.mesh(), device)) {
  for (const Probe& probe : problem.probes) {
    columns_.push_back("probe:" + probe.name);
  }
  for (const RegionDefinition& definition : problem.regions) {
    if (const Region* region = domain.find_region(definition.name)) {
      const bool is_fixed = std::ranges::any_of(problem.conditions, [&](const Condition& each) {
        return each.type == ConditionType::fixed && each.region == definition.name;
      });
      regions_.push_back(average_over(*region, domain.mesh(), is_fixed));
      for (const char* measure : {"mean:", "min:", "max:"}) {
        columns_.push_back(measure + definition.name);
      }
    }
  }
  for (const Condition& condition : problem.conditions) {
    columns_.push_back("power:" + condition.name);
  }
  for (const Contact& contact : problem.contacts) {
    columns_.push_back("power:" + contact.name);
  }
}

// A fixed region has its value right up to its outline, which the vertices beyond do not show.
History::Average History::average_over(const Region& region, const TriangleMesh& mesh,
                                       bool is_fixed) {
  const std::vector<double> weights = weights_in(region, mesh);
  Average average{.on_outline = points_on_outline(region, mesh)};
  const BoolArray is_inside = average.on_outline.empty()
                                  ? BoolArray(true, weights.size())
                                  : bools_at(weights.size(), region.vertices);
  const bool only_inside = is_fixed && std::ranges::any_of(region.vertices, [&](Index each) {
                             return weights[each] > 0;
                           });
  if (only_inside) {
    average.on_outline.clear();
  }
  average.vertices = indices_where(mesh.vertex_count(), [&](Index vertex) {
    return weights[vertex] > 0 && (is_inside[vertex] || !only_inside);
  });
  average.weights = tabulate(average.vertices.size(),
                             [&](std::size_t i) { return weights[average.vertices[i]]; });
  for (const Index vertex : average.vertices) {
    average.is_beyond.push_back(!is_inside[vertex]);
  }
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
  for (const LocatedProbe& probe : probes_) {
    row.push_back(value_at(probe, temperature));
  }
  for (const Average& region : regions_) {
    Summary found = summarise(
        region.is_beyond, level, [&](std::size_t i) { return temperature[region.vertices[i]]; },
        [&](std::size_t i) { return region.weights[i]; });
    for (const LocatedProbe& point : region.on_outline) {
      found.min = std::min(found.min, value_at(point, temperature));
      found.max = std::max(found.max, value_at(point, temperature));
    }
    row.insert(row.end(), {level + found.sum / found.weight, found.min, found.max});
  }
  row.insert(row.end(), power.begin(), power.end());
  return row;
}

}  // namespace surfheat
