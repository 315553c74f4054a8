#include "sim/adaptation/roughness.hpp"

#include <algorithm>
#include <set>

#include "mesh/bool_array.hpp"
#include "sim/adaptation/scan_bumps.hpp"
#include "sim/assembly/values.hpp"
#include "sim/extremes.hpp"
#include "sim/regions/names.hpp"

namespace surfheat {
namespace {

/// A cell array with a few values marks materials, whose borders are as exact as a group's.
bool is_map(const Surface& surface, const Value& value) {
  const auto* name = std::get_if<ArrayName>(&value.source);
  if (name == nullptr) {
    return value.formula() == nullptr && !varies(value);
  }
  const DataArray* cells = find_array(surface.cell_arrays, name->name);
  constexpr std::size_t most_materials = 16;
  std::set<double> distinct;
  for (std::size_t i = 0;
       cells != nullptr && i < cells->values.size() && distinct.size() <= most_materials; ++i) {
    distinct.insert(cells->values[i]);
  }
  return cells == nullptr || distinct.size() > most_materials;
}

class RoughnessMeter {
 public:
  RoughnessMeter(const Domain& domain, const Buckets<Neighbour>& conductances, ErrorModel& model)
      : domain_(domain), conductances_(conductances), model_(model) {}

  void add(const Value& value, const std::string& region_name, bool is_temperature) {
    for (const Value& map : varies(value) ? value.maps : std::vector<Value>()) {
      add(map, region_name, false);
    }
    if (!is_map(domain_.surface(), value)) {
      return;
    }
    conductances_.host();
    const Region& region = *domain_.find_region(region_name);
    const std::vector<double> found =
        ValueSampler::at_vertices(domain_, region.vertices, region.triangles).unchecked(value);
    std::vector<double> values(conductances_.key_count(), std::nan(""));
    parallel_for(found.size(), [&](std::size_t i) { values[region.vertices[i]] = found[i]; });
    if (is_temperature) {
      include(values, value.scale, model_.rough_kelvins);
    } else {
      const auto [low, high] = extremes_over(found.size(), [&](std::size_t i) { return found[i]; });
      include(values, 1 / std::max(-low, high), model_.rough_shares);
    }
  }

  void add_labels(const Region& region) {
    conductances_.host();
    std::vector<double> values(conductances_.key_count());
    parallel_for(region.vertices.size(), [&](std::size_t i) { values[region.vertices[i]] = 1; });
    // An outline is rough where it steps. Along a straight one, all on a side lie alike.
    const RawVector<double> offsets =
        tabulate(count_of(values), [&](Index vertex) { return offset_at(vertex, values).found; });
    model_.rough_shares.resize(values.size());
    parallel_for(count_of(values), [&](Index vertex) {
      double step = -1;
      for (const auto& [other, weight] : conductances_[vertex]) {
        if (offsets[vertex] > 0 && offsets[other] > 0 && values[other] == values[vertex]) {
          step = std::max(step, std::abs(offsets[other] - offsets[vertex]));
        }
      }
      float& share = model_.rough_shares[vertex];
      share = std::max(share, static_cast<float>(step < 0 ? offsets[vertex]
                                                          : std::min(2 * step, offsets[vertex])));
    });
  }

  /// Heat carries it to the vertices nearby.
  void spread(std::vector<float>& roughness) const {
    for (int ring = 0; ring < 3 && !roughness.empty(); ++ring) {
      std::vector<float> wider(roughness.size());
      parallel_for(count_of(wider), [&](Index vertex) {
        float most = roughness[vertex];
        for (const Neighbour& neighbour : conductances_[vertex]) {
          most = std::max(most, 0.7F * roughness[neighbour.vertex]);
        }
        wider[vertex] = most;
      });
      roughness = std::move(wider);
    }
  }

 private:
  struct Offset {
    double found = 0;
    /// The most that a linear map would have, where the neighbours lie to one side, as on a rim.
    double linear = 0;
  };

  /// How far a value is from the mean of its neighbours.
  Offset offset_at(Index vertex, const std::vector<double>& values) const {
    const std::vector<Vec3>& points = domain_.mesh().points;
    double flow = 0;
    double sum = 0;
    double steepest = 0;
    Vec3 lean;
    for (const auto& [other, weight] : conductances_[vertex]) {
      if (std::isfinite(values[other])) {
        const double rise = values[other] - values[vertex];
        const Vec3 edge = points[other] - points[vertex];
        flow += weight * rise;
        sum += std::abs(weight);
        lean = lean + weight * edge;
        steepest = std::fmax(steepest, rise * rise / squared_norm(edge));
      }
    }
    const Offset offset{std::abs(flow) / sum, std::sqrt(steepest) * norm(lean) / sum};
    return std::isfinite(offset.found) ? offset : Offset{};
  }

  void include(const std::vector<double>& values, double scale,
               std::vector<float>& roughness) const {
    roughness.resize(values.size());
    parallel_for(count_of(values), [&](Index vertex) {
      const Offset offset = offset_at(vertex, values);
      if (const double found = scale * (offset.found - offset.linear); std::isfinite(found)) {
        roughness[vertex] = std::max(roughness[vertex], static_cast<float>(found));
      }
    });
  }

  const Domain& domain_;
  const Buckets<Neighbour>& conductances_;
  ErrorModel& model_;
};

}  // namespace

void add_roughness(const Domain& domain, const Problem& problem,
                   const Buckets<Neighbour>& conductances, ErrorModel& model) {
  RoughnessMeter meter(domain, conductances, model);
  for (const MaterialProperties& layer : problem.material.layers) {
    const Conduction* conduction = layer.conduction ? &*layer.conduction : nullptr;
    if (const auto* tensor = std::get_if<Anisotropic>(conduction)) {
      meter.add(tensor->along, layer.region, false);
      meter.add(tensor->across, layer.region, false);
      if (!model.bumps) {
        model.bumps = scan_bumps(domain.mesh());
      }
    } else if (conduction != nullptr) {
      meter.add(std::get<Value>(*conduction), layer.region, false);
    }
    for (const auto* property : {&layer.density, &layer.specific_heat, &layer.thickness}) {
      if (*property) {
        meter.add(**property, layer.region, false);
      }
    }
  }
  for (const auto& [temperature, region] :
       std::span(problem.initial).first(problem.time.steady ? 0 : problem.initial.size())) {
    meter.add(temperature, region, true);
  }
  for (const Condition& condition : problem.conditions) {
    meter.add(condition.value, condition.region, condition.type == ConditionType::fixed);
    meter.add(condition.ambient, condition.region, true);
  }
  for (const std::string& name : region::names_that_act(problem)) {
    if (const Region& region = *domain.find_region(name); region.is_sampled) {
      meter.add_labels(region);
    }
  }
  meter.spread(model.rough_kelvins);
  meter.spread(model.rough_shares);
}

}  // namespace surfheat
