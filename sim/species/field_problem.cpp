#include "sim/species/field_problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/formulas/tree.hpp"

namespace surfheat {
namespace {

/// The solver's error takes a trace of a species a little below zero, where it has no root.
Bytecode with_roots_of_zero(const Bytecode& code) {
  const FormulaTree tree(code);
  std::vector<bool> is_base(code.size());
  for (int node = 0; node < tree.size(); ++node) {
    const auto& [step, operands, first, variables] = tree[node];
    const Instruction& exponent = tree[operands[1]].step;
    const bool is_whole =
        exponent.opcode == Opcode::constant && exponent.constant == std::floor(exponent.constant);
    if (step.opcode == Opcode::sqrt || (step.opcode == Opcode::power && !is_whole)) {
      is_base[operands[0]] = std::ranges::any_of(
          tree.code_of(operands[0]), [](auto& each) { return each.reads(Variable::species); });
    }
  }
  Bytecode guarded;
  for (std::size_t i = 0; i < code.size(); ++i) {
    guarded.push_back(code[i]);
    if (is_base[i]) {
      guarded.insert(guarded.end(), {{.constant = 0}, {Opcode::max}});
    }
  }
  return guarded;
}

void read_as_field(Value& value, int own, bool has_temperature,
                   const std::vector<double>& typical) {
  const bool is_foreign_table =
      own > 0 && std::holds_alternative<Table>(value.source) && value.uses(Variable::temperature);
  if (is_foreign_table) {
    value.source = blame(value.key, [&] { return as_formula(value); });
  }
  const auto* formula = std::get_if<Expression>(&value.source);
  if (formula == nullptr || !formula->uses(Variable::temperature)) {
    return;
  }
  Bytecode code = with_roots_of_zero(formula->code());
  for (Instruction& step : code) {
    if (step.reads(Variable::temperature) || step.reads(Variable::species)) {
      const int field = step.reads(Variable::species) ? step.index + (has_temperature ? 1 : 0) : 0;
      step = field == own ? Instruction{Opcode::variable, Variable::temperature}
                          : Instruction{Opcode::variable, Variable::species, typical[field], field};
    }
  }
  value.source = formula->with_code(std::move(code));
}

void become_species(const Species& species, Problem& problem) {
  // A contact's conductance is for heat.
  if (problem.material.is_thermal) {
    problem.contacts.clear();
  }
  problem.temperature_unit.reset();
  problem.material = species.material;
  problem.initial = species.initial;
  problem.follows_peaks = species.follows_peaks;
  problem.thresholds = species.thresholds;
  problem.follows_dose = false;
  problem.doses.clear();
  for (Probe& probe : problem.probes) {
    probe.side.reset();
  }
  if (!species.rate.is_like(0.0)) {
    problem.conditions.push_back(
        {.type = ConditionType::rate, .value = species.rate, .is_kinetic = true});
  }
}

}  // namespace

FieldProblem::FieldProblem(const Problem& whole, int field, const std::vector<double>& typical)
    : problem(whole) {
  const int index = field - (whole.has_temperature ? 1 : 0);
  problem.conditions.clear();
  for (Index i = 0; i < count_of(whole.conditions); ++i) {
    if (whole.conditions[i].species.value_or(-1) == index) {
      problem.conditions.push_back(whole.conditions[i]);
      conditions.push_back(i);
    }
  }
  problem.species.clear();
  if (index >= 0) {
    const Species& species = whole.species[index];
    become_species(species, problem);
    name = species.name;
    is_mobile = species.is_mobile;
    key = fmt::format("species.{}", index);
  }
  if (!whole.species.empty()) {
    for_each_value(problem, [&](Value& value) {
      read_as_field(value, field, whole.has_temperature, typical);
    });
  }
}

// A value has its own key. The others are made up from places in lists.
SettingError FieldProblem::in_config(const SettingError& error) const {
  const std::string& given = error.key();
  for (std::size_t i = 0; i < problem.conditions.size(); ++i) {
    for (const char* const part : {"", ".region", ".side", ".sides"}) {
      if (given == fmt::format("conditions.{}{}", i, part)) {
        return {i < conditions.size() ? fmt::format("conditions.{}{}", conditions[i], part)
                                      : key + ".rate",
                error.cause()};
      }
    }
  }
  const bool is_own =
      !key.empty() && (given.starts_with("material") || given.starts_with("initial"));
  return {is_own ? key : given, error.cause()};
}

}  // namespace surfheat
