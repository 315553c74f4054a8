#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/formulas/enclosure.hpp"
#include "sim/formulas/tree.hpp"

namespace surfheat {

/// The range of each variable, in the order of their enumerators.
using VariableBox = std::array<Enclosure, 8>;

/// Of an instruction without operands.
Enclosure enclose_leaf(const Instruction& step, const VariableBox& box);

/// Finds, along one variable, what sampling a formula could miss: where it switches, and where it
/// has a pulse or an edge. It works from enclosures of the formula's parts, so no feature is too
/// narrow for it, and a part that a choice or a factor of zero leaves out does not count.
class FormulaScan {
 public:
  /// `along` stays within `range`, and the other variables within one of the `boxes`.
  FormulaScan(Bytecode code, Variable along, Enclosure range, std::vector<VariableBox> boxes);

  /// The last number up to `to` for which the formula has not switched since `from`. Only a switch
  /// that happens at once in all boxes counts.
  double last_before_switch(double from, double to) const;
  /// Whether such a switch is on another branch at the two numbers.
  bool switches_between(double a, double b) const;
  /// About how often it switches or swings over the range, for parts that repeat.
  double repeats() const;

  struct Stretch {
    double end;
    /// Whether it starts with something finer than the numbers there, such as a singularity.
    bool has_leap = false;
  };
  /// It ends by `to`, so near to `from` that no part of the formula passes through a pulse, an
  /// edge or a period between them. It must not switch there.
  Stretch resolved_stretch(double from, double to) const;
  /// Whether the formula stays finite between the two, but far exceeds its size at both.
  bool has_pulse_between(double from, double to) const;

 private:
  using Enclosures = std::vector<Enclosure>;

  Enclosures enclose_parts(const VariableBox& box, Enclosure along) const;
  Operands operands_of(int node, const Enclosures& parts) const;
  /// Whether each part can affect the whole.
  std::vector<bool> live_parts(const Enclosures& parts) const;
  /// Of each common switch, and -infinity for one that is left out.
  std::vector<std::optional<double>> branches(Enclosure along) const;
  /// `effort` counts the enclosures taken.
  std::optional<double> search(double from, double to, double range, int& effort) const;

  /// What a part is judged by: a quantity in which its features are about 1 wide, cut off where
  /// the part is flat or negligible.
  Enclosure phase_of(int node, const Enclosures& parts) const;
  bool is_resolved(const VariableBox& box, double from, double to) const;
  double greatest_size(const VariableBox& box, Enclosure along) const;
  bool exceeds(const VariableBox& box, double from, double to, double size) const;

  FormulaTree tree_;
  Variable along_;
  Enclosure range_;
  std::vector<VariableBox> boxes_;
  /// Around all boxes.
  VariableBox bounds_;
  /// Over that, and the range.
  Enclosures extremes_;
  /// The switches that depend on nothing that differs between places, and the parts that may hide
  /// a feature.
  std::vector<int> switches_;
  std::vector<int> watched_;
};

}  // namespace surfheat
