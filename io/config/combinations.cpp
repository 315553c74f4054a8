#include <fmt/core.h>

#include <algorithm>

#include "io/config/contains.hpp"
#include "io/config/sections.hpp"

namespace surfheat::config {
namespace {

void check_species(const Setting& root, const Config& config) {
  const Problem& problem = config.problem;
  if (config.solver.precision == Precision::float32) {
    root.find("solver")
        ->find("precision")
        ->expected(R"("float64" with species, whose traces need every digit)");
  }
  if (problem.material.wall_layers.value_or(1) > 1) {
    root.find("material")
        ->find("layers")
        ->fail(
            R"(with species, a wall has one layer. For a thick one, use geometry.model = "solid")");
  }
  for (const Setting& condition : root.find("conditions")->children()) {
    if (condition.find("side") && condition.find("type")->text() == "fixed") {
      condition.find("side")->fail(
          "with species, a wall has one layer, so a fixed temperature holds both its sides");
    }
  }
  if (problem.is_solid && problem.material.is_thermal && !problem.contacts.empty()) {
    root.find("contacts")->fail("a solid cannot have both contacts and species");
  }
}

}  // namespace

void check_combinations(const Setting& root, const Config& config) {
  const Problem& problem = config.problem;
  if (!problem.species.empty()) {
    check_species(root, config);
  }
  if (contains(config.output.fields, std::string("heat_flux"))) {
    const Problem walls{.material = problem.material};
    for_each_value(walls, [&](const Value& value) {
      if (value.uses(Variable::species) || value.uses(Variable::control)) {
        root.find("output")->find("fields")->fail(fmt::format(
            "there is no heat_flux where {} depends on a species or a control", value.key));
      }
    });
  }
  const std::string_view feature = !problem.species.empty()          ? "species"
                                   : !problem.controls.empty()       ? "controls"
                                   : problem.material.has_enthalpy() ? "a heat capacity that varies"
                                                                     : "";
  if (const Method method = config.solver.method;
      !feature.empty() && (method == Method::chebyshev || method == Method::euler)) {
    root.find("solver")->find("method")->expected(
        fmt::format(R"("auto", "rkc" or "implicit" with {})", feature));
  }
  for (std::size_t i = 0; i < problem.conditions.size() && problem.material.has_enthalpy(); ++i) {
    if (problem.conditions[i].type == ConditionType::rate && !problem.conditions[i].species) {
      root.find("conditions")
          ->children()[i]
          .fail(
              R"(where the heat capacity varies, K/s do not say how many watts go in. Use type = "heating")");
    }
  }
}

}  // namespace surfheat::config
