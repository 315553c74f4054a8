#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/model/instruction.hpp"

namespace surfheat {

using Bytecode = std::vector<Instruction>;

/// A set of variables, with a bit for each kind.
using VariableSet = unsigned;

constexpr VariableSet set_of(Variable variable) {
  return 1U << static_cast<unsigned>(kind_of(variable));
}
inline constexpr VariableSet position_variables = set_of(Variable::nx) - 1;
/// The position and the normal.
inline constexpr VariableSet place_variables = set_of(Variable::time) - 1;
inline constexpr VariableSet normal_variables = place_variables & ~position_variables;

/// All that a site keeps through a run.
inline constexpr VariableSet site_variables = place_variables | set_of(Variable::map);

inline double interpret(std::span<const Instruction> code, const Variables& variables) {
  return interpret(code.data(), static_cast<int>(code.size()), variables);
}

/// A formula's parts. Node i is instruction i with its operands, so those come before it, and the
/// last is the whole formula.
class FormulaTree {
 public:
  struct Node {
    Instruction step;
    /// In the order of the bytecode.
    std::array<int, 3> operands{};
    /// The first instruction of this part.
    int first = 0;
    VariableSet variables = 0;
  };

  explicit FormulaTree(Bytecode code);

  int size() const { return static_cast<int>(nodes_.size()); }
  int root() const { return size() - 1; }
  const Node& operator[](int node) const { return nodes_[node]; }
  std::span<const Instruction> code_of(int node) const {
    return std::span(code_).subspan(nodes_[node].first, node + 1 - nodes_[node].first);
  }

 private:
  Bytecode code_;
  std::vector<Node> nodes_;
};

/// Whether the instruction jumps or bends where its operands pass some value.
bool is_switch(Opcode opcode);
/// Whether it is a switch that jumps.
bool is_jump(Opcode opcode);

bool is_same_code(std::span<const Instruction> a, std::span<const Instruction> b);

/// How a formula changes with t between the times at which a part that depends on t alone switches.
enum class TimeDependence { constant, straight, curved };
TimeDependence dependence_on_time(const FormulaTree& tree);

/// A formula as a product. Each factor is the constant 1 if the formula has none of its kind.
struct Factors {
  Bytecode of_place;
  Bytecode of_time;
  Bytecode of_temperature;
  /// False if some factor mixes two kinds, and then the others mean nothing.
  bool is_separable = true;
};
Factors factors_of(const FormulaTree& tree);

}  // namespace surfheat
