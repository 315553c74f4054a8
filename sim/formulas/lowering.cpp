#include "sim/formulas/lowering.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/formulas/building.hpp"

namespace surfheat {
namespace {

using Part = std::span<const Instruction>;

/// Turns a tree into operations, and lists the parts that they take as columns and uniforms.
class Lowering {
 public:
  /// Without `hoists_place`, the only columns are coordinates.
  Lowering(const FormulaTree& tree, bool hoists_place) : tree_(tree), hoists_place_(hoists_place) {
    emit(tree.root());
  }

  std::vector<Operation> code;
  std::vector<Part> columns;
  std::vector<Part> uniforms;

 private:
  static Index index_in(std::vector<Part>& parts, Part part) {
    const auto found =
        std::ranges::find_if(parts, [&](Part each) { return is_same_code(each, part); });
    if (found != parts.end()) {
      return static_cast<Index>(found - parts.begin());
    }
    parts.push_back(part);
    return count_of(parts) - 1;
  }

  /// The operation that loads the part, if one does.
  std::optional<Operation> as_operand(int index) {
    const FormulaTree::Node& node = tree_[index];
    const bool is_variable = node.step.opcode == Opcode::variable;
    if (node.variables == 0) {
      return Operation{.number = interpret(tree_.code_of(index), {})};
    }
    if (node.variables == set_of(Variable::time)) {
      return Operation{.operand = Operand::uniform,
                       .index = index_in(uniforms, tree_.code_of(index))};
    }
    if ((node.variables & ~site_variables) == 0 && (hoists_place_ || is_variable)) {
      return Operation{.operand = Operand::column,
                       .index = index_in(columns, tree_.code_of(index))};
    }
    if (node.step.reads(Variable::species)) {
      return Operation{.operand = Operand::field, .index = node.step.index};
    }
    return is_variable ? std::optional(Operation{.operand = Operand::temperature}) : std::nullopt;
  }

  void emit(int index) {
    const auto& [step, operands, first, variables] = tree_[index];
    if (const std::optional<Operation> load = as_operand(index)) {
      code.push_back(*load);
    } else if (build::is_curve(step)) {
      emit(operands[0]);
      code.push_back(through_curve);
    } else if (operand_count(step.opcode) == 2) {
      emit_binary(step.opcode, operands[0], operands[1]);
    } else {
      for (int i = 0; i < operand_count(step.opcode); ++i) {
        emit(operands[i]);
      }
      code.push_back({step.opcode, step.opcode == Opcode::select ? Operand::stack : Operand::none});
    }
  }

  void emit_binary(Opcode opcode, int left, int right) {
    std::optional<Operation> other = as_operand(right);
    const bool by_number = other && other->operand == Operand::number;
    if (by_number && opcode == Opcode::power && emit_power(left, other->number)) {
      return;
    }
    if (int exponent = 0; by_number && opcode == Opcode::divide &&
                          std::frexp(other->number, &exponent) == 0.5 &&
                          std::abs(exponent) < 1000) {
      opcode = Opcode::multiply;
      other->number = 1 / other->number;
    }
    const bool is_reversed = !other;
    if (is_reversed) {
      other = as_operand(left);
    }
    if (!other) {
      emit(left);
      other = Operation{.operand = Operand::stack};
    }
    emit(is_reversed ? right : left);
    if (opcode == Opcode::multiply && other->operand == Operand::number &&
        code.back().opcode == Opcode::negate && code.back().operand == Operand::none) {
      code.pop_back();
      other->number = -other->number;
    }
    code.push_back({opcode, other->operand, is_reversed, other->index, other->number});
  }

  /// The powers of the usual laws, without the library's slow function.
  bool emit_power(int base, double exponent) {
    const std::optional<Operation> again = as_operand(base);
    std::vector<Operation> steps;
    if (exponent == 0.5 || exponent == 0.25) {
      steps.resize(exponent == 0.5 ? 1 : 2, {Opcode::sqrt, Operand::none});
    } else if (exponent == 4) {
      steps.resize(2, {Opcode::square, Operand::none});
    } else if (exponent == 3 && again) {
      steps = {{Opcode::square, Operand::none},
               {Opcode::multiply, again->operand, false, again->index}};
    } else {
      return false;
    }
    emit(base);
    code.insert(code.end(), steps.begin(), steps.end());
    return true;
  }

  const FormulaTree& tree_;
  bool hoists_place_;
};

}  // namespace

void lower_formula(const FormulaTree& tree, double scale, const Hoisting& hoisting,
                   PackedValue& value) {
  // Beyond this, reading the columns takes longer than computing them would.
  constexpr std::size_t most_columns = 4;
  const Lowering hoisted(tree, true);
  const Lowering lowered = hoisted.columns.size() <= most_columns ? hoisted : Lowering(tree, false);
  value.code = lowered.code;
  std::vector<Index> slots(lowered.uniforms.size());
  std::ranges::transform(lowered.uniforms, slots.begin(), hoisting.add_uniform);
  for (Operation& step : value.code) {
    step.index = step.operand == Operand::uniform ? slots[step.index] : step.index;
  }
  if (scale != 1) {
    value.code.push_back({.opcode = Opcode::multiply, .number = scale});
  }
  for (const Part column : lowered.columns) {
    value.columns.push_back(hoisting.tabulate(column));
  }
}

}  // namespace surfheat
