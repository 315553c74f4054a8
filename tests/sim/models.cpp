#include "tests/sim/models.hpp"

#include "tests/sim/runs.hpp"

namespace surfheat::test {
namespace {

Expression reading_names(const std::string& text) {
  const auto named = [](Variable variable, int index) {
    return Expression({{Opcode::variable, variable, 0, index}});
  };
  const Scope scope{{{"u", named(Variable::species, 0)},
                     {"v", named(Variable::species, 1)},
                     {"heater", named(Variable::control, 0)}}};
  return {text, every_variable(), &scope};
}

Problem warm_sphere() {
  Problem problem = diffusion_of(formula("1 + x/2"), {0, 0.5, 1});
  problem.material = Material::wall(Value(1), 1, 1, 1e-3);
  problem.regions = {{"cap", region::Where{formula("z > 0.6")}},
                     {"base", region::Where{formula("z < -0.7")}}};
  problem.conditions = {{"cold", ConditionType::fixed, "base", formula("1 + t")}};
  problem.time.max_step = 0.05;
  return problem;
}

Problem binding() {
  Problem problem = warm_sphere();
  problem.has_temperature = false;
  problem.material = {};
  problem.initial = {};
  problem.conditions[0].species = 0;
  problem.species = {{"u",
                      Material::diffusive(1.0),
                      true,
                      {{formula("1 + x")}},
                      reading_names("300*(v - u*(2 - v))")},
                     {"v",
                      Material::diffusive(1.0),
                      false,
                      {{0.0}},
                      reading_names("300*(u*(2 - v) - v)"),
                      true,
                      {{"v.time_to:1", 1}}}};
  return problem;
}

Problem gated() {
  Problem problem = binding();
  problem.species[0].rate = reading_names("1 - u*v");
  problem.species[1].rate = reading_names("u > 1.2 ? 1 - v : -v/2");
  problem.species[1].rate.key = "species.1.rate";
  problem.species[1].thresholds = {{"v.time_to:0.05", 0.05}};
  return problem;
}

Problem melting() {
  Problem problem = warm_sphere();
  MaterialProperties& wall = problem.material.layers[0];
  wall.conduction = Value(formula("1 + T/10"));
  wall.specific_heat = Table{{0, 3}, {0.5, 2}, {}, {}, Variable::temperature};
  problem.material.layers.push_back({.region = "cap", .latent_heat = LatentHeat{1, 1.5, 1.6}});
  problem.conditions.push_back(
      {"pulse", ConditionType::heating, "cap", formula("t < 0.4 ? 15 : -8")});
  problem.follows_peaks = true;
  problem.thresholds = {{"back", 1.55, false, true}};
  return problem;
}

Problem controlled() {
  Problem problem = warm_sphere();
  problem.conditions.push_back({"pad", ConditionType::heating, "cap", reading_names("10*heater")});
  problem.controls = {{"heater", "mean:cap", 1.5, 1.7}};
  return problem;
}

Problem everything() {
  Problem problem = melting();
  problem.conditions.back().value = reading_names("15*heater + u*v");
  problem.controls = controlled().controls;
  problem.species = {
      {"u",
       Material::diffusive(Value(reading_names("T/(1 + v)"))),
       true,
       {{formula("1 + y")}},
       reading_names("-u*T^1.5")},
      {"v", Material::diffusive(0.1), true, {{0.1}}, reading_names("v*(u - tanh(v))")}};
  return problem;
}

}  // namespace

std::vector<std::pair<std::string, Problem>> model_problems() {
  return {{"binding", binding()},
          {"gated", gated()},
          {"melting", melting()},
          {"controlled", controlled()},
          {"everything", everything()}};
}

}  // namespace surfheat::test
