#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/config/keys.hpp"
#include "io/config/sections.hpp"
#include "io/config/values.hpp"

namespace surfheat::config {
namespace {

/// A species' name is that of its field, beside these.
constexpr auto result_names = std::to_array<std::string_view>(
    {"temperature", "heat_flux", "temperature_front", "temperature_back", "absorbed_flux",
     "absorbed_sunlight", "peak_temperature", "peak_time", "cem43", "melt_fraction",
     "peak_melt_fraction", "vertex_area", "heat_capacity"});

/// Nothing for a diffusivity of 0.
std::optional<Conduction> read_diffusivity(const Setting& setting, const Context& context) {
  Conduction conduction = read_conduction(
      setting, {.si_unit = "m^2/s", .range = not_negative, .reads_species = true}, context);
  const Value* value = std::get_if<Value>(&conduction);
  return value != nullptr && value->is_like(0.0) ? std::nullopt
                                                 : std::optional(std::move(conduction));
}

void read_override(const Setting& table, const Context& context, Species& species) {
  check_keys(table, {{"region", "initial", "diffusivity"}});
  const std::string region = read_region_of(table, context);
  if (table.children().size() == 1) {
    table.fail("expected initial or diffusivity beside the region");
  }
  if (const auto initial = table.find("initial")) {
    species.initial.push_back({read_value(*initial, {}, context), region});
  }
  if (const auto diffusivity = table.find("diffusivity")) {
    species.material.layers.push_back({region, read_diffusivity(*diffusivity, context)});
    if (!species.is_mobile || !species.material.layers.back().conduction) {
      diffusivity->fail(
          "a species diffuses everywhere or nowhere. For a barrier, give a small diffusivity in "
          "place of 0");
    }
  }
}

Species read_one(const Setting& table, const Context& context) {
  const Setting name = *table.find("name");
  if (std::ranges::count(result_names, name.text()) > 0) {
    name.fail("a result has a field of this name already; choose another");
  }
  const std::optional<Conduction> diffusivity = read_diffusivity(
      table.required("diffusivity", "m^2/s, or 0 for a species that stays put"), context);
  Species species{.name = name.text(),
                  .material = Material::diffusive(diffusivity.value_or(Value(1))),
                  .is_mobile = diffusivity.has_value(),
                  .initial = {{read_value(table.with_default("initial", 0.0), {}, context)}},
                  .rate = read_value(table.with_default("rate", 0.0),
                                     {.si_unit = "1/s",
                                      .dependence = Dependence::anything,
                                      .reads_species = true,
                                      .reads_controls = true},
                                     context)};
  if (const auto list = table.find("regions")) {
    for (const Setting& item : repeated_tables(*list)) {
      read_override(item, context, species);
    }
  }
  if (const auto list = table.find("thresholds")) {
    species.thresholds = read_thresholds(*list, species.name + ".");
    species.follows_peaks = !species.thresholds.empty();
    if (species.follows_peaks && context.problem.time.steady) {
      list->fail("a steady state has no thresholds in time");
    }
  }
  return species;
}

}  // namespace

std::vector<Species> read_species(const Setting& list, const Context& context) {
  std::vector<Species> species;
  for (const Setting& table : list.children()) {
    species.push_back(read_one(table, context));
  }
  return species;
}

}  // namespace surfheat::config
