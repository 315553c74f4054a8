#include "sim/enthalpy/capacity_laws.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "sim/formulas/building.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

using Property = std::optional<Value> MaterialProperties::*;

/// A capacity must be positive, so this stands for none.
constexpr double trace = 1e-30;

bool follows_temperature(const std::optional<Value>& value) {
  return value && value->uses(Variable::temperature);
}

/// Its part for place, and its part for T, which is 1 at `temperature`.
std::pair<Value, Value> split(const Value& value, double temperature) {
  Value of_place = value;
  Value of_temperature = value;
  double there = 0;
  if (const auto* table = std::get_if<Table>(&value.source)) {
    there = table->at(temperature);
    of_place.source = Expression(there);
  } else {
    const Factors factors = factors_of(FormulaTree(std::get<Expression>(value.source).code()));
    if (!factors.is_separable) {
      throw SettingError(value.key,
                         "this must be a factor for place times one for T. Give each material "
                         "its own region");
    }
    there = interpret(factors.of_temperature, {.temperature = temperature});
    const Bytecode rest =
        build::apply(Opcode::multiply,
                     {factors.of_place, build::number(there * interpret(factors.of_time, {}))});
    of_place.source =
        factors.of_place.size() > 1 ? Expression(rest) : Expression(interpret(rest, {}));
    of_temperature.source = Expression(factors.of_temperature);
  }
  if (!ranges::positive.holds(std::abs(there))) {
    throw SettingError(
        value.key, fmt::format("expected a positive number, but it is {:g} where T = {:g}", there,
                               temperature));
  }
  of_temperature.scale = 1 / there;
  return {of_place, of_temperature};
}

/// The layers whose property follows T, and then `no_index` for all the others, if there are any.
std::vector<Index> kinds_of(const Material& material, Property property) {
  std::vector<Index> kinds;
  bool has_constant = false;
  for (Index layer = 0; layer < count_of(material.layers); ++layer) {
    const std::optional<Value>& value = material.layers[layer].*property;
    has_constant = has_constant || (value && !follows_temperature(value));
    if (follows_temperature(value)) {
      kinds.push_back(layer);
    }
  }
  if (has_constant) {
    kinds.push_back(no_index);
  }
  return kinds;
}

class LawFinder {
 public:
  LawFinder(const Material& material, double temperature, const CapacityOf& capacity_of)
      : material_(material),
        temperature_(temperature),
        capacity_of_(capacity_of),
        frozen_(frozen_at(material, temperature)),
        whole_(capacity_of(frozen_)) {}

  std::vector<CapacityLaw> find() && {
    for (const Index density : kinds_of(material_, &MaterialProperties::density)) {
      Material part = frozen_;
      CapacityLaw law;
      isolate(&MaterialProperties::density, density, part, law);
      for (const Index heat : kinds_of(material_, &MaterialProperties::specific_heat)) {
        if (density != no_index || heat != no_index) {
          add_sensible(heat, part, law);
        }
      }
      for (const MaterialProperties& layer : material_.layers) {
        if (layer.latent_heat && !layer.latent_heat->value.is_like(0.0)) {
          add_latent(layer, part, law);
        }
      }
    }
    return std::move(laws_);
  }

 private:
  void isolate(Property property, Index kind, Material& part, CapacityLaw& law) const {
    for (Index layer = 0; layer < count_of(part.layers); ++layer) {
      const std::optional<Value>& given = material_.layers[layer].*property;
      if (given && (follows_temperature(given) ? layer : no_index) != kind) {
        (part.layers[layer].*property)->scale *= trace;
      }
    }
    if (kind != no_index) {
      law.factors.push_back(split(*(material_.layers[kind].*property), temperature_).second);
    }
  }

  void add_sensible(Index kind, Material part, CapacityLaw law) {
    isolate(&MaterialProperties::specific_heat, kind, part, law);
    add(part, std::move(law));
  }

  void add_latent(const MaterialProperties& own, Material part, CapacityLaw law) {
    for (std::size_t i = 0; i < part.layers.size(); ++i) {
      const MaterialProperties& layer = material_.layers[i];
      std::optional<Value>& heat = part.layers[i].specific_heat;
      heat = layer.latent_heat || i == 0 ? std::optional<Value>(trace) : std::nullopt;
      heat = &layer == &own ? own.latent_heat->value : heat;
    }
    law.melting_range = {own.latent_heat->solidus, own.latent_heat->liquidus};
    add(part, std::move(law));
  }

  void add(const Material& part, CapacityLaw law) {
    std::vector<double>& shares = law.shares = capacity_of_(part);
    parallel_for(shares.size(), [&](std::size_t node) {
      shares[node] = shares[node] > 1e-12 * whole_[node] ? shares[node] / whole_[node] : 0;
    });
    if (std::ranges::max(shares) > 0) {
      laws_.push_back(std::move(law));
    }
  }

  const Material& material_;
  double temperature_;
  const CapacityOf& capacity_of_;
  Material frozen_;
  std::vector<double> whole_;
  std::vector<CapacityLaw> laws_;
};

}  // namespace

Material frozen_at(const Material& material, double temperature) {
  Material frozen = material;
  for (MaterialProperties& layer : frozen.layers) {
    for (std::optional<Value>* const property : {&layer.density, &layer.specific_heat}) {
      if (follows_temperature(*property)) {
        *property = split(**property, temperature).first;
      }
    }
  }
  return frozen;
}

std::vector<CapacityLaw> capacity_laws(const Material& material, double temperature,
                                       const CapacityOf& capacity_of) {
  return material.has_enthalpy() ? LawFinder(material, temperature, capacity_of).find()
                                 : std::vector<CapacityLaw>();
}

}  // namespace surfheat
