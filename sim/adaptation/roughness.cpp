#include "sim/adaptation/roughness.hpp"

#include <algorithm>
#include <set>

#include "mesh/bool_array.hpp"
#include "sim/adaptation/offsets.hpp"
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
  RoughnessMeter(const Domain& domain, const MeshView& mesh, const Buckets<Neighbour>& conductances)
      : domain_(domain), mesh_(mesh), conductances_(conductances) {}

  void add(const Value& value, const std::string& region_name, bool is_temperature) {
    for (const Value& map : varies(value) ? value.maps : std::vector<Value>()) {
      add(map, region_name, false);
    }
    if (!is_map(domain_.surface(), value)) {
      return;
    }
    const Region& region = *domain_.find_region(region_name);
    const std::vector<double> found =
        ValueSampler::at_vertices(domain_, region.vertices, region.triangles).unchecked(value);
    RawVector<double> spread;
    if (count_of(found) < mesh_.vertex_count) {
      spread = filled(mesh_.vertex_count, std::nan(""));
      parallel_for(found.size(), [&](std::size_t i) { spread[region.vertices[i]] = found[i]; });
    }
    const std::span values = spread.empty() ? std::span<const double>(found) : spread;
    if (is_temperature) {
      include_offsets(mesh_.processor, mesh_, conductances_, values, value.scale, kelvins_);
    } else {
      const auto [low, high] = extremes_over(found.size(), [&](std::size_t i) { return found[i]; });
      include_offsets(mesh_.processor, mesh_, conductances_, values, 1 / std::max(-low, high),
                      shares_);
    }
  }

  void add_labels(const Region& region) {
    RawVector<double> values = filled(mesh_.vertex_count, 0.0);
    parallel_for(region.vertices.size(), [&](std::size_t i) { values[region.vertices[i]] = 1; });
    include_steps(mesh_.processor, mesh_, conductances_, values, shares_);
  }

  void finish(ErrorModel& model) {
    spread_roughness(mesh_.processor, conductances_, kelvins_);
    spread_roughness(mesh_.processor, conductances_, shares_);
    model.rough_kelvins = std::move(kelvins_.edit());
    model.rough_shares = std::move(shares_.edit());
  }

 private:
  const Domain& domain_;
  const MeshView& mesh_;
  const Buckets<Neighbour>& conductances_;
  Mirrored<float> kelvins_;
  Mirrored<float> shares_;
};

}  // namespace

void add_roughness(const Domain& domain, const MeshView& placed, const Problem& problem,
                   const Buckets<Neighbour>& conductances, ErrorModel& model) {
  RoughnessMeter meter(domain, placed, conductances);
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
  meter.finish(model);
}

}  // namespace surfheat
