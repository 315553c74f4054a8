#include "sim/formulas/scan.hpp"
#include "sim/model/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace surfheat {
namespace {

/// A part this many e-folds below its greatest is negligible.
constexpr double negligible_folds = 20;

/// What a phase may change by between two samples: e-folds of a size, radians, or the argument of
/// an edge such as tanh.
constexpr double folds_per_phase = 5;
constexpr double folds_of_divisor_per_phase = 2;
constexpr double radians_per_phase = 3;
constexpr double edge_per_phase = 4;

Enclosure cut_and_scaled(const Enclosure& values, double low, double high, double unit) {
  return {std::clamp(values.low, low, high) / unit, std::clamp(values.high, low, high) / unit};
}

Enclosure log_of(const Enclosure& values) {
  return enclose(Opcode::log, {values.magnitude()});
}

/// Whether it can be constant at two times, and not between them.
bool can_blink(Opcode opcode) {
  return is_switch(opcode) || opcode == Opcode::logical_and || opcode == Opcode::logical_or ||
         opcode == Opcode::select || opcode == Opcode::multiply;
}

bool is_wave(Opcode opcode) {
  return opcode == Opcode::sin || opcode == Opcode::cos || opcode == Opcode::tan;
}

}  // namespace

Enclosure enclose_leaf(const Instruction& step, const VariableBox& box) {
  if (step.opcode == Opcode::constant) {
    return {step.constant, step.constant};
  }
  if (step.variable == Variable::control || step.variable == Variable::random) {
    return {0, 1};
  }
  if (step.variable == Variable::map) {
    return {-HUGE_VAL, HUGE_VAL};
  }
  const Enclosure& range = box[static_cast<std::size_t>(kind_of(step.variable))];
  if (step.variable == Variable::table) {
    const auto [low, high] = step.table->bounds(range.low, range.high);
    return {low, high};
  }
  return range;
}

FormulaScan::FormulaScan(Bytecode code, Variable along, Enclosure range,
                         std::vector<VariableBox> boxes)
    : tree_(std::move(code)),
      along_(along),
      range_(range),
      boxes_(std::move(boxes)),
      bounds_(boxes_.front()) {
  VariableSet spread = set_of(Variable::map);
  for (std::size_t variable = 0; variable < bounds_.size(); ++variable) {
    Enclosure& bound = bounds_[variable];
    for (const VariableBox& box : boxes_) {
      bound = {std::min(bound.low, box[variable].low), std::max(bound.high, box[variable].high)};
    }
    spread |= bound.is_point() ? 0 : 1U << variable;
  }
  spread &= ~set_of(along);
  extremes_ = enclose_parts(bounds_, range);

  bool needs_boxes = false;
  for (int index = 0; index < tree_.size(); ++index) {
    const auto& [step, operands, first, variables] = tree_[index];
    // A control's state is unknown here, as is the temperature.
    const bool is_common = (variables & spread) == 0 &&
                           std::ranges::none_of(tree_.code_of(index), [](const Instruction& each) {
                             return each.reads(Variable::control);
                           });
    if ((variables & set_of(along)) == 0) {
      continue;
    }
    if (is_common && is_switch(step.opcode)) {
      switches_.push_back(index);
    } else if (!phase_of(index, extremes_).is_point() || (!is_common && can_blink(step.opcode))) {
      watched_.push_back(index);
      needs_boxes = needs_boxes || (!is_common && step.opcode != Opcode::multiply);
    }
  }
  if (!needs_boxes) {
    boxes_ = {bounds_};
  }
}

FormulaScan::Enclosures FormulaScan::enclose_parts(const VariableBox& box, Enclosure along) const {
  Enclosures parts(tree_.size());
  VariableBox ranges = box;
  ranges[static_cast<std::size_t>(along_)] = along;
  for (int node = 0; node < tree_.size(); ++node) {
    const Instruction& step = tree_[node].step;
    parts[node] = operand_count(step.opcode) == 0 ? enclose_leaf(step, ranges)
                                                  : enclose(step.opcode, operands_of(node, parts));
  }
  return parts;
}

Operands FormulaScan::operands_of(int node, const Enclosures& parts) const {
  const auto [a, b, c] = tree_[node].operands;
  return {parts[a], parts[b], parts[c]};
}

std::vector<bool> FormulaScan::live_parts(const Enclosures& parts) const {
  std::vector<bool> is_live(tree_.size());
  is_live.back() = true;
  for (int node = tree_.root(); node >= 0; --node) {
    const Opcode opcode = tree_[node].step.opcode;
    const Operands operands = operands_of(node, parts);
    int left_out = -1;
    if (opcode == Opcode::select && operands[1].truth()) {
      left_out = *operands[1].truth() ? 0 : 2;
    } else if (opcode == Opcode::multiply || opcode == Opcode::logical_and ||
               opcode == Opcode::logical_or) {
      const bool decisive = opcode == Opcode::logical_or;
      left_out = operands[0].truth() == decisive ? 1 : (operands[1].truth() == decisive ? 0 : -1);
    }
    for (int operand = 0; operand < operand_count(opcode); ++operand) {
      is_live[tree_[node].operands[operand]] = is_live[node] && operand != left_out;
    }
  }
  return is_live;
}

std::vector<std::optional<double>> FormulaScan::branches(Enclosure along) const {
  const Enclosures parts = enclose_parts(bounds_, along);
  const std::vector<bool> is_live = live_parts(parts);
  std::vector<std::optional<double>> found;
  found.reserve(switches_.size());
  for (const int node : switches_) {
    found.push_back(is_live[node] ? branch_of(tree_[node].step.opcode, operands_of(node, parts))
                                  : -HUGE_VAL);
  }
  return found;
}

bool FormulaScan::switches_between(double a, double b) const {
  return !switches_.empty() && branches({a, a}) != branches({b, b});
}

double FormulaScan::last_before_switch(double from, double to) const {
  int effort = 0;
  return switches_.empty() || !(from < to) ? to : search(from, to, to - from, effort).value_or(to);
}

// An enclosure of a formula such as t - t is too wide at any width. So the longer a search has been
// in vain, the wider the stretches that it judges by their ends alone.
std::optional<double> FormulaScan::search(double from, double to, double range, int& effort) const {
  constexpr int patience = 2000;
  const auto is_known = [](const std::optional<double>& branch) { return branch.has_value(); };
  if (std::ranges::all_of(branches({from, to}), is_known)) {
    return std::nullopt;
  }
  const double finest = ++effort < patience ? 0 : std::ldexp(range, (effort - patience) / 64 - 40);
  double middle = std::midpoint(from, to);
  if (middle > from && middle < to && to - from > finest) {
    const std::optional<double> found = search(from, middle, range, effort);
    return found ? found : search(middle, to, range, effort);
  }
  if (!switches_between(from, to)) {
    return std::nullopt;
  }
  while (middle > from && middle < to) {
    (switches_between(from, middle) ? to : from) = middle;
    middle = std::midpoint(from, to);
  }
  return from;
}

double FormulaScan::repeats() const {
  constexpr int stretches = 256;
  double count = 0;
  for (int i = 0; i < stretches; ++i) {
    const auto at = [&](double share) {
      const double value = std::lerp(range_.low, range_.high, (i + share) / stretches);
      return enclose_parts(bounds_, {value, value});
    };
    const Enclosures first = at(0.25);
    const Enclosures second = at(0.75);
    const std::vector<bool> is_live = live_parts(first);
    const std::vector<bool> stays_live = live_parts(second);
    for (int node = 0; node < tree_.size(); ++node) {
      const Opcode opcode = tree_[node].step.opcode;
      const bool is_periodic = is_wave(opcode) || opcode == Opcode::mod ||
                               opcode == Opcode::floor || opcode == Opcode::ceil;
      if (is_periodic && is_live[node] && stays_live[node]) {
        const double turns = 2 * std::abs(phase_of(node, second).low - phase_of(node, first).low);
        count += std::isfinite(turns) ? turns : 0;
      }
    }
  }
  return count;
}

Enclosure FormulaScan::phase_of(int node, const Enclosures& parts) const {
  using enum Opcode;
  const Operands operands = operands_of(node, parts);
  const Opcode opcode = tree_[node].step.opcode;
  // A pulse that is the inverse of something is highest where that is least.
  const auto phase_of_divisor = [&](int operand) {
    const Enclosure folds = log_of(extremes_[tree_[node].operands[operand]]);
    const double least = std::isfinite(folds.low) ? folds.low : folds.high - negligible_folds;
    return std::isfinite(least)
               ? cut_and_scaled(log_of(operands[operand]), least, least + negligible_folds,
                                folds_of_divisor_per_phase)
               : Enclosure{};
  };
  switch (opcode) {
    case sin:
    case cos:
    case tan:
      return cut_and_scaled(operands[0], -HUGE_VAL, HUGE_VAL, radians_per_phase);
    case tanh:
    case erf:
    case atan:
      return cut_and_scaled(operands[0], -negligible_folds / 2, negligible_folds / 2,
                            edge_per_phase);
    case floor:
    case ceil:
      return operands[0];
    case mod:
      return enclose(divide, operands);
    case divide:
      return phase_of_divisor(1);
    case power:
      if (const Enclosure exponent = extremes_[tree_[node].operands[1]]; exponent.is_point()) {
        if (exponent.low < 0 && exponent.low >= -4) {
          return phase_of_divisor(0);
        }
        if (exponent.low >= 0 && exponent.low <= 4) {
          return {};
        }
      }
      [[fallthrough]];
    case exp: {
      const double top = std::clamp(log_of(extremes_[node]).high, -700.0, 2 * negligible_folds);
      return cut_and_scaled(log_of(parts[node]), std::min(top, 0.0) - negligible_folds, top,
                            folds_per_phase);
    }
    default:
      return {};
  }
}

// Within a box a phase has a range at each time, and neither end of that may move far.
bool FormulaScan::is_resolved(const VariableBox& box, double from, double to) const {
  const Enclosures between = enclose_parts(box, {from, to});
  const auto is_flat = [&](int node) {
    return between[node].is_point() ||
           (phase_of(node, between).is_point() && !can_blink(tree_[node].step.opcode));
  };
  if (std::ranges::all_of(watched_, is_flat)) {
    return true;
  }
  const Enclosures first = enclose_parts(box, {from, from});
  const Enclosures last = enclose_parts(box, {to, to});
  const std::vector<bool> is_live = live_parts(between);
  return std::ranges::none_of(watched_, [&](int node) {
    if (!is_live[node] || is_flat(node)) {
      return false;
    }
    const Enclosure start = phase_of(node, first);
    const Enclosure end = phase_of(node, last);
    const Enclosure all = phase_of(node, between);
    const bool blinks =
        can_blink(tree_[node].step.opcode) && first[node].is_point() && first[node] == last[node];
    return blinks || all.high - std::min(start.high, end.high) > 1 ||
           std::max(start.low, end.low) - all.low > 1;
  });
}

double FormulaScan::greatest_size(const VariableBox& box, Enclosure along) const {
  return enclose_parts(box, along).back().magnitude().high;
}

// An enclosure over a stretch may be loose, as across a wrap of mod, so only single numbers count.
bool FormulaScan::exceeds(const VariableBox& box, double from, double to, double size) const {
  if (greatest_size(box, {from, to}) <= size) {
    return false;
  }
  const double middle = std::midpoint(from, to);
  return middle > from && middle < to
             ? exceeds(box, from, middle, size) || exceeds(box, middle, to, size)
             : greatest_size(box, {from, from}) > size;
}

bool FormulaScan::has_pulse_between(double from, double to) const {
  return std::ranges::any_of(boxes_, [&](const VariableBox& box) {
    const double at_ends = std::max(greatest_size(box, {from, from}), greatest_size(box, {to, to}));
    return std::isfinite(greatest_size(box, {from, to})) && exceeds(box, from, to, 1e3 * at_ends);
  });
}

FormulaScan::Stretch FormulaScan::resolved_stretch(double from, double to) const {
  Stretch stretch{to};
  if (watched_.empty()) {
    return stretch;
  }
  // What is still unresolved this close is a singularity, or a fault of the enclosures.
  const double finest = std::max(16 * std::numeric_limits<double>::epsilon() * std::abs(from),
                                 1e-30 * (range_.high - range_.low));
  for (const VariableBox& box : boxes_) {
    double nearer = stretch.end;
    while (nearer - from > finest && !is_resolved(box, from, nearer)) {
      nearer = from + 0.6 * (nearer - from);
    }
    if (nearer - from > finest) {
      stretch.end = nearer;
    } else {
      stretch.has_leap = true;
    }
  }
  return stretch;
}

}  // namespace surfheat
