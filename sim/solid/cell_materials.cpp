#include "sim/solid/cell_materials.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/ranges.hpp"
#include "sim/solid/cell_values.hpp"
#include "sim/solid/subcells.hpp"

namespace surfheat {
namespace {

const Anisotropic* tensor_of(const MaterialProperties& layer) {
  return layer.conduction ? std::get_if<Anisotropic>(&*layer.conduction) : nullptr;
}

Vec3 direction_of(const Anisotropic& tensor) {
  const auto* parts = std::get_if<0>(&tensor.direction);
  if (parts == nullptr || !std::ranges::all_of(*parts, &Expression::is_constant)) {
    throw SettingError(
        tensor.key, "in a solid the direction must be three numbers, the same all over its region");
  }
  return normalized({(*parts)[0]({}), (*parts)[1]({}), (*parts)[2]({})});
}

/// `pick(layer)` gives the layer's value, or null.
template <class Pick>
CellValues property_of(const SolidDomain& solid, const Material& material, double temperature,
                       const Pick& pick) {
  static const Value one(1);
  std::vector<CellValues::Layer> layers;
  for (std::size_t i = 0; i < material.layers.size(); ++i) {
    const std::string key = i > 0 ? fmt::format("material.regions.{}.region", i - 1) : "material";
    const CellRegion& region = solid.region(material.layers[i].region, key);
    if (const Value* value = pick(material.layers[i]); value != nullptr || i == 0) {
      layers.push_back({&region, value != nullptr ? value : &one});
    }
  }
  return {solid, std::move(layers), ranges::positive, temperature};
}

CellValues conduction_along(const SolidDomain& solid, const Material& material, double temperature,
                            int axis) {
  const Vec3 way = normalized(solid.cells().tree.lattice().axes[axis]);
  return property_of(solid, material, temperature, [&](const MaterialProperties& layer) {
    if (const Anisotropic* tensor = tensor_of(layer)) {
      return std::abs(dot(direction_of(*tensor), way)) > 0.7 ? &tensor->along : &tensor->across;
    }
    return layer.conduction ? &std::get<Value>(*layer.conduction) : nullptr;
  });
}

/// What a mixed cell conducts along an axis lies between two bounds: that of rods which exchange no
/// heat, and that of slices which each have one temperature. They agree for layers.
std::pair<double, double> conductivity_bounds(const Subcells& subcells,
                                              const std::vector<double>& values, int axis) {
  const int second = (axis + 1) % 3;
  const int third = (axis + 2) % 3;
  // Each sums volume, and volume times conductivity or resistivity.
  std::vector<Vec3> slices(subcells.count(axis));
  std::vector<Vec3> rods(static_cast<std::size_t>(subcells.count(second)) * subcells.count(third));
  double volume = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Subcells::Box& box = subcells.boxes()[i];
    slices[box.at[axis]] += box.volume() * Vec3{1, values[i]};
    rods[box.at[second] + subcells.count(second) * box.at[third]] +=
        box.volume() * Vec3{1, 1 / values[i]};
    volume += box.volume();
  }
  const auto inverse_mean = [&](const std::vector<Vec3>& sums) {
    double sum = 0;
    for (const Vec3& each : sums) {
      sum += each.x > 0 ? each.x * each.x / each.y : 0;
    }
    return sum / volume;
  };
  return {inverse_mean(rods), 1 / inverse_mean(slices)};
}

void note_laws(const SolidDomain& solid, const CellValues& conduction, CellMaterials& materials,
               const Material& material) {
  std::vector<const Value*> laws;
  for (const MaterialProperties& layer : material.layers) {
    const Value* value = layer.conduction ? std::get_if<Value>(&*layer.conduction) : nullptr;
    if (value != nullptr && varies(*value) && parallel_any(solid.cells().size(), [&](Index cell) {
          return &conduction.value_of(cell) == value;
        })) {
      laws.push_back(value);
      materials.laws.push_back(*value);
    }
  }
  if (!laws.empty()) {
    materials.law_of_cell = tabulate(solid.cells().size(), [&](Index cell) {
      return static_cast<Index>(std::ranges::find(laws, &conduction.value_of(cell)) - laws.begin());
    });
  }
}

void assign_conduction(const SolidDomain& solid, const Material& material,
                       CellMaterials& materials) {
  const bool is_anisotropic = std::ranges::any_of(material.layers, tensor_of);
  std::vector<CellValues> by_axis;
  by_axis.reserve(3);
  for (int axis = 0; axis < (is_anisotropic ? 3 : 1); ++axis) {
    by_axis.push_back(conduction_along(solid, material, materials.temperature, axis));
  }
  note_laws(solid, by_axis.front(), materials, material);
  const std::vector<Index>& mixed = by_axis.front().mixed();
  materials.is_isotropic = !is_anisotropic && mixed.empty();
  const std::size_t width = materials.is_isotropic ? 1 : 3;
  materials.conductivities = tabulate(width * solid.cells().size(), [&](std::size_t i) {
    return by_axis[is_anisotropic ? i % 3 : 0]
                  [static_cast<Index>(materials.is_isotropic ? i : i / 3)];
  });
  materials.doubts.resize(mixed.size());
  const auto blend = [&](std::size_t i) {
    const Index cell = materials.doubts[i].first = mixed[i];
    const Subcells subcells(solid, cell, samples_across(mixed.size(), 8),
                            [&](const auto& box) { return by_axis.front().may_cross(box, cell); });
    std::vector<double> values(subcells.boxes().size());
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t k = 0; axis < count_of(by_axis) && k < values.size(); ++k) {
        values[k] = by_axis[axis].at(cell, subcells.boxes()[k].centre);
      }
      const auto [low, high] = conductivity_bounds(subcells, values, axis);
      materials.conductivities[width * cell + axis] = std::sqrt(low * high);
      materials.doubts[i].second[axis] = std::abs(high - low) / (high + low);
    }
  };
  parallel_for(mixed.size(), blend, 16);
}

void assign_capacity(const SolidDomain& solid, const Material& material, CellMaterials& materials) {
  const auto scalar = [&](std::optional<Value> MaterialProperties::* property) {
    return property_of(solid, material, 0, [&](const MaterialProperties& layer) {
      return layer.*property ? &*(layer.*property) : nullptr;
    });
  };
  const CellValues density = scalar(&MaterialProperties::density);
  const CellValues heat = scalar(&MaterialProperties::specific_heat);
  const SolidCells& cells = solid.cells();
  materials.capacities =
      tabulate(cells.size(), [&](Index cell) { return density[cell] * heat[cell]; });
  std::vector<Index> mixed;
  std::ranges::set_union(density.mixed(), heat.mixed(), std::back_inserter(mixed));
  std::vector<double> extra(mixed.size());
  const auto blend = [&](std::size_t i) {
    const Index cell = mixed[i];
    const Subcells subcells(solid, cell, samples_across(mixed.size(), 8), [&](const auto& box) {
      return density.may_cross(box, cell) || heat.may_cross(box, cell);
    });
    materials.capacities[cell] = subcells.mean(
        [&](const Vec3& point) { return density.at(cell, point) * heat.at(cell, point); });
    extra[i] = cells.volume(cell) * subcells.mean([&](const Vec3& point) {
      return density.at(cell, point) - density[cell];
    });
  };
  parallel_for(mixed.size(), blend, 16);
  materials.mass =
      std::pow(solid.domain().metres(), 3) *
      (parallel_sum(cells.size(), [&](Index cell) { return density[cell] * cells.volume(cell); }) +
       parallel_sum(extra.size(), [&](std::size_t i) { return extra[i]; }));
}

}  // namespace

std::vector<Vec3> axes_of_conduction(const Material& material) {
  std::vector<Vec3> axes;
  for (const MaterialProperties& layer : material.layers) {
    const Anisotropic* tensor = tensor_of(layer);
    Vec3 direction = tensor != nullptr ? direction_of(*tensor) : Vec3{};
    for (const Vec3& axis : axes) {
      const double along = dot(direction, axis);
      if (std::abs(along) > 1e-3 && norm(cross(direction, axis)) > 1e-3) {
        throw SettingError(tensor->key,
                           "in a solid the materials' directions must be parallel to each other, "
                           "or at right angles");
      }
      direction -= along * axis;
    }
    if (norm(direction) > 0.5) {
      axes.push_back(normalized(direction));
    }
  }
  return axes;
}

CellMaterials assign_cell_materials(const SolidDomain& solid, const Material& material,
                                    double temperature) {
  CellMaterials materials{.temperature = temperature};
  assign_conduction(solid, material, materials);
  assign_capacity(solid, material, materials);
  return materials;
}

}  // namespace surfheat
