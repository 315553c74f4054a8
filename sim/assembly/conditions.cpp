#include "sim/assembly/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mesh/flags.hpp"
#include "sim/assembly/values.hpp"
#include "sim/model/setting_error.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

/// W/(m^2 K^4)
constexpr double stefan_boltzmann = 5.670374419e-8;

Law law_of(ConditionType type) {
  switch (type) {
    case ConditionType::fixed:
      return Law::fixed;
    case ConditionType::convection:
      return Law::convection;
    case ConditionType::radiation:
      return Law::radiation;
    default:
      return Law::source;
  }
}

ValueRange range_of(Law law, const Problem& problem) {
  switch (law) {
    case Law::fixed:
      return temperature_range(problem);
    case Law::convection:
      return ranges::not_negative;
    case Law::radiation:
      return ranges::share;
    default:
      return ranges::finite;
  }
}

}  // namespace

ValueRange temperature_range(const Problem& problem) {
  if (!problem.temperature_unit) {
    return ranges::finite;
  }
  return problem.temperature_unit == TemperatureUnit::kelvin ? ranges::kelvin : ranges::celsius;
}

PlacedConditions::PlacedConditions(const Domain& domain, const Problem& problem)
    : domain_(domain), problem_(problem), fixed_by_(domain.mesh().points.size(), no_index) {
  for (const Condition& condition : problem.conditions) {
    const Index index = count_of(regions_);
    const std::string key = fmt::format("conditions.{}", index);
    const Region& region =
        *regions_.emplace_back(&domain.region(condition.region, key + ".region"));
    if (condition.type == ConditionType::fixed) {
      if (region.vertices.empty()) {
        throw SettingError(
            key + ".region",
            fmt::format("a fixed temperature takes vertices, but region \"{}\" holds "
                        "none. Widen it, or refine the mesh with geometry.max_edge",
                        condition.region));
      }
      parallel_for(region.vertices.size(),
                   [&](std::size_t i) { fixed_by_[region.vertices[i]] = index; });
    } else if (region.triangles.empty()) {
      if (region.edges.empty() || condition.type == ConditionType::rate) {
        domain.refuse_without_triangles(condition.region, key + ".region");
      }
      if (condition.sides != 1) {
        throw SettingError(key + ".sides", "an edge has one side; `sides` is for faces");
      }
    }
  }
}

void PlacedConditions::protect_edges(FlipRules& rules) const {
  if (regions_.empty()) {
    return;
  }
  rules.fixed.resize(fixed_by_.size());
  for (const Index vertex :
       indices_where(count_of(fixed_by_), [&](Index i) { return fixed_by_[i] != no_index; })) {
    rules.fixed[vertex] = true;
  }
  rules.uninsulated = rules.fixed;
  for (const Region* region : regions_) {
    for (const RegionEdge& edge : region->edges) {
      rules.uninsulated[edge.vertices[0]] = rules.uninsulated[edge.vertices[1]] = true;
    }
  }
}

std::vector<const Region*> PlacedConditions::partial_loads() const {
  std::vector<const Region*> partial;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const std::size_t count = regions_[i]->triangles.size();
    if (problem_.conditions[i].type != ConditionType::fixed && count > 0 &&
        count < domain_.mesh().triangles.size()) {
      partial.push_back(regions_[i]);
    }
  }
  return partial;
}

RawVector<double> PlacedConditions::load_weights(std::size_t index, const Cells& cells,
                                                 const TriangleMaterials& materials) const {
  const Condition& condition = problem_.conditions[index];
  const Region& region = *regions_[index];
  const bool is_rate = condition.type == ConditionType::rate;
  const double metres = domain_.metres();

  const Flags is_loaded = flags_at(domain_.mesh().triangles.size(), region.triangles);
  const auto density = [&](Index triangle) {
    const double each = is_rate ? materials.capacity(triangle) : condition.sides;
    return is_loaded[triangle] ? each : 0;
  };
  RawVector<double> weights = tabulate(count_of(fixed_by_), [&](Index vertex) {
    return region.triangles.empty() ? 0 : metres * metres * cells.lumped(vertex, density);
  });
  if (!is_rate) {
    for (const auto& [ends, triangle] : region.edges) {
      const double length = norm(domain_.mesh().points[ends[0]] - domain_.mesh().points[ends[1]]);
      for (const Index vertex : ends) {
        weights[vertex] += length / 2 * metres * materials.thickness[triangle];
      }
    }
  }
  return weights;
}

std::vector<PackedTerm> PlacedConditions::pack(const Cells& cells,
                                               const TriangleMaterials& materials,
                                               const std::vector<double>& capacity,
                                               const RowOrder& order, Schedule& schedule) const {
  std::vector<PackedTerm> all;
  for (const Condition& condition : problem_.conditions) {
    const Index index = count_of(all);
    PackedTerm& packed = all.emplace_back(PackedTerm{law_of(condition.type)});
    const bool is_fixed = packed.law == Law::fixed;
    const RawVector<double> weights =
        is_fixed ? RawVector<double>() : load_weights(index, cells, materials);
    const auto total = [&] {
      return parallel_sum(weights.size(), [&](std::size_t i) { return weights[i]; });
    };
    const double factor = condition.type == ConditionType::power
                              ? 1 / total()
                              : (packed.law == Law::radiation ? stefan_boltzmann : 1);
    packed.rows = indices_where(count_of(fixed_by_), [&](Index row) {
      const Index vertex = order.vertex_of_row[row];
      return is_fixed ? fixed_by_[vertex] == index : weights[vertex] > 0;
    });
    RawVector<Index> vertices(packed.rows.size());
    packed.weights.resize(vertices.size());
    parallel_for(vertices.size(), [&](std::size_t i) {
      vertices[i] = order.vertex_of_row[packed.rows[i]];
      packed.weights[i] = is_fixed ? capacity[vertices[i]] : factor * weights[vertices[i]];
    });

    const auto sampler = ValueSampler::at_vertices(domain_, vertices, regions_[index]->triangles);
    packed.value = sampler.pack(condition.value, range_of(packed.law, problem_), schedule);
    if (packed.law == Law::convection || packed.law == Law::radiation) {
      packed.ambient = sampler.pack(condition.ambient, temperature_range(problem_), schedule);
    }
  }
  return all;
}

}  // namespace surfheat
