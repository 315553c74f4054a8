#include "sim/formulas/tree.hpp"

#include <algorithm>
#include <utility>

#include "sim/model/table.hpp"

namespace surfheat {
namespace {

bool is_ramp(const Instruction& step) {
  return step.reads(Variable::table) && step.table->interpolation == Interpolation::linear;
}

}  // namespace

FormulaTree::FormulaTree(Bytecode code) : code_(std::move(code)) {
  std::vector<int> stack;
  for (const Instruction& step : code_) {
    Node node{.step = step, .first = size()};
    node.variables = step.opcode == Opcode::variable ? set_of(step.variable) : 0;
    for (int operand = operand_count(step.opcode); operand-- > 0; stack.pop_back()) {
      node.operands[operand] = stack.back();
      node.first = nodes_[stack.back()].first;
      node.variables |= nodes_[stack.back()].variables;
    }
    stack.push_back(size());
    nodes_.push_back(node);
  }
}

bool is_jump(Opcode opcode) {
  using enum Opcode;
  return (opcode >= less && opcode <= not_equal) || opcode == floor || opcode == ceil ||
         opcode == mod;
}

bool is_switch(Opcode opcode) {
  return is_jump(opcode) || opcode == Opcode::abs || opcode == Opcode::min || opcode == Opcode::max;
}

bool is_same_code(std::span<const Instruction> a, std::span<const Instruction> b) {
  return std::ranges::equal(a, b);
}

TimeDependence dependence_on_time(const FormulaTree& tree) {
  // Each part's degree as a polynomial in t, where 2 stands for anything more.
  std::vector<int> degrees(tree.size());
  const auto degree_of = [&](const FormulaTree::Node& node) {
    using enum Opcode;
    const Opcode opcode = node.step.opcode;
    std::array<int, 3> of{};
    for (int i = 0; i < operand_count(opcode); ++i) {
      of[i] = degrees[node.operands[i]];
    }
    const int highest = std::ranges::max(of);
    if (is_switch(opcode) && node.variables == set_of(Variable::time)) {
      const bool follows = opcode == abs || opcode == min || opcode == max || opcode == mod;
      return opcode == mod && of[1] > 0 ? 2 : (follows ? highest : 0);
    }
    switch (opcode) {
      case variable:
        return node.step.reads(Variable::time) || is_ramp(node.step) ? 1 : 0;
      case negate:
      case add:
      case subtract:
        return highest;
      case multiply:
        return of[0] + of[1];
      case divide:
      case select:
        return of[1] > 0 ? 2 : highest;
      default:
        return 2 * highest;
    }
  };
  for (int node = 0; node < tree.size(); ++node) {
    degrees[node] = std::min(degree_of(tree[node]), 2);
  }
  return static_cast<TimeDependence>(degrees.back());
}

Factors factors_of(const FormulaTree& tree) {
  const Bytecode one{{.constant = 1}};
  Factors factors{one, one, one};
  std::vector<std::pair<int, bool>> open{{tree.root(), false}};
  while (!open.empty()) {
    const auto [index, divides] = open.back();
    open.pop_back();
    const FormulaTree::Node& node = tree[index];
    const auto is_of = [&](VariableSet kind) { return (node.variables & ~kind) == 0; };
    Bytecode* product = is_of(set_of(Variable::time))          ? &factors.of_time
                        : is_of(set_of(Variable::temperature)) ? &factors.of_temperature
                        : is_of(site_variables)                ? &factors.of_place
                                                               : nullptr;
    if (product != nullptr) {
      const std::span<const Instruction> code = tree.code_of(index);
      product->insert(product->end(), code.begin(), code.end());
      product->push_back({divides ? Opcode::divide : Opcode::multiply});
    } else if (node.step.opcode == Opcode::multiply || node.step.opcode == Opcode::divide) {
      open.emplace_back(node.operands[0], divides);
      open.emplace_back(node.operands[1], divides != (node.step.opcode == Opcode::divide));
    } else {
      factors.is_separable = false;
    }
  }
  return factors;
}

}  // namespace surfheat
