#include "sim/species/switches.hpp"

#include <algorithm>

namespace surfheat {
namespace {

bool is_comparison(const Operation& step) {
  return step.opcode >= Opcode::less && step.opcode <= Opcode::greater_equal;
}

bool reads_a_field(const Operation& step) {
  return step.operand == Operand::temperature || step.operand == Operand::field;
}

/// What depends on place or time alone has been worked out before, and is not in the code.
bool jumps_with_a_field(const PackedTerm& term) {
  return std::ranges::any_of(term.value.code, reads_a_field) &&
         std::ranges::any_of(term.value.code, is_comparison);
}

/// Returns false if it cannot.
bool hold(std::vector<Operation>& code, Index own, Switches& switches) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].operand == Operand::uniform) {
      return false;
    }
    if (!is_comparison(code[i])) {
      continue;
    }
    Operation& field = reads_a_field(code[i]) ? code[i] : code[i - 1];
    const Operation& level = reads_a_field(code[i]) ? code[i - 1] : code[i];
    if (code[i - 1].opcode != Opcode::variable || !reads_a_field(field) ||
        level.operand != Operand::number) {
      return false;
    }
    field.index = field.operand == Operand::field ? field.index : own;
    field.operand = Operand::held;
    int known = 0;
    while (known < switches.count &&
           (switches.fields[known] != field.index || switches.levels[known] != level.number)) {
      ++known;
    }
    if (known == Switches::most) {
      return false;
    }
    switches.fields[known] = field.index;
    switches.levels[known] = level.number;
    switches.count = std::max(switches.count, known + 1);
  }
  switches.gates |= 1U << static_cast<unsigned>(own);
  return true;
}

}  // namespace

bool is_switched(const Network& field) {
  return std::ranges::any_of(field.physics.conditions, [](const PackedTerm& term) {
    return term.value.symbol != "T" && jumps_with_a_field(term);
  });
}

Switches hold_switches(std::vector<Network>& fields) {
  Switches switches;
  std::vector<std::pair<PackedValue*, std::vector<Operation>>> changes;
  for (Index own = 0; own < count_of(fields); ++own) {
    Network& field = fields[own];
    // A correction would then reach the neighbours, or the start would not be a temperature.
    if (field.physics.has_varying_conduction() || field.physics.enthalpy) {
      return {};
    }
    for (PackedTerm& term : field.physics.conditions) {
      if (jumps_with_a_field(term) &&
          (field.traits.most_neighbours > 0 || !term.value.key.starts_with("species.") ||
           !hold(changes.emplace_back(&term.value, term.value.code).second, own, switches))) {
        return {};
      }
    }
  }
  for (auto& [value, code] : changes) {
    value->code = std::move(code);
  }
  return switches;
}

}  // namespace surfheat
