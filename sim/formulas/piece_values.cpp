#include "sim/formulas/piece_values.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace surfheat {
namespace {

using Sampled = PieceValues::Part;

void set_constant(Sampled& part, double value) {
  part.values.fill(value);
  part.range = {value, value};
  part.degree = 0;
}

/// A quadratic leaves the plane through the corners by at most 4/3 of its bulge.
Enclosure range_of_polynomial(const Samples& samples, int degree) {
  const double margin = degree < 2 ? 0 : 4.0 / 3 * bulge_of(samples);
  const auto [low, high] = std::minmax({samples[0], samples[1], samples[2]});
  return {low - margin, high + margin};
}

Enclosure tightened(const Enclosure& range, const Samples& samples, int degree) {
  const Enclosure own = degree > 2 ? range : range_of_polynomial(samples, degree);
  return std::isfinite(own.high - own.low) && own.low <= range.high && range.low <= own.high
             ? Enclosure{std::max(own.low, range.low), std::min(own.high, range.high)}
             : range;
}

int degree_of(Opcode opcode, const Sampled& a, const Sampled& b) {
  using enum Opcode;
  switch (opcode) {
    case negate:
      return a.degree;
    case add:
    case subtract:
      return std::max(a.degree, b.degree);
    case square:
    case multiply:
      return std::min(a.degree + b.degree, 3);
    case divide:
      return b.degree == 0 ? a.degree : 3;
    default:
      return 3;
  }
}

bool counts_turns(Opcode opcode) {
  return opcode == Opcode::floor || opcode == Opcode::ceil || opcode == Opcode::mod;
}

/// A switch's value on one branch, where its phase is not 0 or whole.
double on_branch(Opcode opcode, double branch, double a, double b) {
  using enum Opcode;
  switch (opcode) {
    case floor:
      return branch;
    case ceil:
      return branch + 1;
    case mod:
      return a - branch * b;
    case abs:
      return branch < 0 ? -a : a;
    case min:
      return branch < 0 ? a : b;
    case max:
      return branch < 0 ? b : a;
    default:
      return bytecode::apply(opcode, branch + 0.5, 0);
  }
}

}  // namespace

double bulge_of(const Samples& samples) {
  double bulge = std::abs(samples[6] - (samples[0] + samples[1] + samples[2]) / 3) * 0.75;
  for (int k = 0; k < 3; ++k) {
    bulge = std::max(bulge,
                     std::abs(samples[3 + k] - (samples[(k + 1) % 3] + samples[(k + 2) % 3]) / 2));
  }
  return bulge;
}

void PieceValues::evaluate(const std::array<Vec3, 3>& corners, const Variables& at,
                           const std::vector<Branches>& allowed) {
  for (int node = 0; node < tree_.size(); ++node) {
    const Instruction& step = tree_[node].step;
    Part& part = parts_[node];
    part.branches = {0, 0};
    if (step.opcode == Opcode::constant) {
      set_constant(part, step.constant);
    } else if (step.opcode == Opcode::variable && step.variable > Variable::z) {
      set_constant(part, bytecode::load(step, at));
    } else if (step.opcode == Opcode::variable) {
      const auto axis = static_cast<int>(step.variable);
      const auto [a, b, c] = std::array{corners[0][axis], corners[1][axis], corners[2][axis]};
      part.values = {a, b, c, (b + c) / 2, (c + a) / 2, (a + b) / 2, a + (b - a + (c - a)) / 3};
      part.range = range_of_polynomial(part.values, 1);
      part.degree = part.range.is_point() ? 0 : 1;
    } else if (is_switch(step.opcode)) {
      evaluate_switch(node, allowed[node]);
    } else {
      evaluate_operation(node);
    }
  }
}

void PieceValues::evaluate_operation(int node) {
  const Opcode opcode = tree_[node].step.opcode;
  const int count = operand_count(opcode);
  const auto operand = [&](int i) -> const Part& {
    return parts_[tree_[node].operands[std::min(i, count - 1)]];
  };
  const Part& a = operand(0);
  const Part& b = operand(1);
  const Part& c = operand(2);
  Part& part = parts_[node];
  if (count == 3 && b.range.truth()) {
    const Part& chosen = *b.range.truth() ? c : a;
    std::tie(part.values, part.range, part.degree) =
        std::tie(chosen.values, chosen.range, chosen.degree);
    return;
  }
  const auto value_at = [&](std::size_t i) {
    return count == 1   ? bytecode::apply(opcode, a.values[i])
           : count == 2 ? bytecode::apply(opcode, a.values[i], b.values[i])
                        : bytecode::select(a.values[i], b.values[i], c.values[i]);
  };
  if (a.degree + b.degree + c.degree == 0) {
    set_constant(part, value_at(0));
    return;
  }
  part.range = enclose(opcode, {a.range, b.range, c.range});
  if (part.range.is_point()) {
    set_constant(part, part.range.low);
    return;
  }
  for (std::size_t i = 0; i < part.values.size(); ++i) {
    part.values[i] = value_at(i);
  }
  part.degree = degree_of(opcode, a, b);
  part.range = tightened(part.range, part.values, part.degree);
}

void PieceValues::evaluate_switch(int node, const Branches& allowed) {
  const Opcode opcode = tree_[node].step.opcode;
  const bool is_unary = operand_count(opcode) == 1;
  const Part& a = parts_[tree_[node].operands[0]];
  const Part& b = parts_[tree_[node].operands[is_unary ? 0 : 1]];
  Part& part = parts_[node];
  const Opcode relation = opcode == Opcode::mod ? Opcode::divide : Opcode::subtract;
  for (std::size_t i = 0; i < part.phase.size(); ++i) {
    part.phase[i] = is_unary ? a.values[i] : bytecode::apply(relation, a.values[i], b.values[i]);
  }
  part.phase_degree = is_unary ? a.degree : degree_of(relation, a, b);
  const Enclosure range =
      is_unary ? a.range
               : tightened(enclose(relation, {a.range, b.range}), part.phase, part.phase_degree);
  part.phase_range = range;
  if (range.is_point() || a.degree + b.degree == 0) {
    evaluate_operation(node);
    return;
  }
  // An outline that runs along a side, to rounding, is outside.
  const double margin =
      std::isfinite(range.high - range.low) ? 1e-12 * (range.high - range.low) : 0;
  const auto branch_at = [&](double phase) {
    const double branch = counts_turns(opcode) ? std::floor(phase) : (phase < 0 ? -1 : 0);
    return std::clamp(branch, allowed.first, allowed.last);
  };
  part.branches = {branch_at(range.low + margin), branch_at(range.high - margin)};
  if (part.branches.first < part.branches.last) {
    evaluate_operation(node);
    return;
  }
  const double branch = part.branches.first;
  for (std::size_t i = 0; i < part.values.size(); ++i) {
    part.values[i] = on_branch(opcode, branch, a.values[i], b.values[i]);
  }
  // On one branch, each switch is linear in its operands.
  const auto [low, high] = std::minmax({on_branch(opcode, branch, a.range.low, b.range.low),
                                        on_branch(opcode, branch, a.range.low, b.range.high),
                                        on_branch(opcode, branch, a.range.high, b.range.low),
                                        on_branch(opcode, branch, a.range.high, b.range.high)});
  part.range = {low, high};
  part.degree = low == high ? 0 : std::max(a.degree, b.degree);
}

int PieceValues::open_switch(int node) const {
  const Part& part = parts_[node];
  if (part.degree == 0) {
    return -1;
  }
  const auto& [step, operands, first, variables] = tree_[node];
  if (step.opcode == Opcode::select) {
    if (const std::optional<bool> truth = parts_[operands[1]].range.truth()) {
      return open_switch(operands[*truth ? 2 : 0]);
    }
    if (const int in_condition = open_switch(operands[1]); in_condition >= 0) {
      return in_condition;
    }
  }
  for (int i = 0; i < operand_count(step.opcode); ++i) {
    if (const int inner = open_switch(operands[i]); inner >= 0) {
      return inner;
    }
  }
  return part.branches.first < part.branches.last ? node : -1;
}

}  // namespace surfheat
