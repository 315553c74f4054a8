#include "sim/formulas/curves.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "sim/extremes.hpp"

namespace surfheat {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Curves reach this many doublings of the scale's unit from the reference.
constexpr int doublings = 48;

/// The formula as one of the distance from the reference, upward or downward as `side` is 1 or -1.
Bytecode outward(const Bytecode& formula, double reference, double side) {
  Bytecode code;
  for (const Instruction& step : formula) {
    code.push_back(step);
    if (step.opcode == Opcode::variable && step.variable == Variable::temperature) {
      code.insert(code.end(), {{.constant = side * reference}, {Opcode::add}});
      if (side < 0) {
        code.push_back({Opcode::negate});
      }
    }
  }
  return code;
}

/// Calls `visit(from, to)`, until that returns false, for stretches outward from 0 in which the
/// formula is smooth and resolved.
void for_each_stretch(const Bytecode& code, const Variables& place, double unit,
                      const std::function<bool(double, double)>& visit) {
  VariableBox box;
  for (std::size_t variable = 0; variable < box.size(); ++variable) {
    const double value = bytecode::load(static_cast<Variable>(variable), place);
    box[variable] = {value, value};
  }
  double from = 0;
  for (int doubling = 0; doubling < doublings; ++doubling) {
    const double end = std::ldexp(unit, doubling);
    const FormulaScan scan(code, Variable::temperature, {from, end}, {box});
    while (from < end) {
      const double last = scan.last_before_switch(from, end);
      while (from < last) {
        const double to = scan.resolved_stretch(from, last).end;
        if (!visit(from, to)) {
          return;
        }
        from = to;
      }
      from = last < end ? std::nextafter(last, end) : end;
    }
  }
}

/// Fits cubics to one side of a formula, outward from the reference.
class SideFit {
 public:
  SideFit(const Bytecode& formula, const StoredScale& scale, double side)
      : code_(outward(formula, scale.reference, side)), scale_(scale) {
    double reached = 0;
    for_each_stretch(code_, {}, scale.unit, [&](double from, double to) {
      fit(from, to);
      reached = to;
      return pieces.size() < most_pieces;
    });
    add_gap(reached);
  }

  /// Each reaches from its origin to the next one's.
  std::vector<CurvePiece> pieces;

 private:
  static constexpr std::size_t most_pieces = 30'000;

  void add_gap(double from) {
    if (pieces.empty() || !pieces.back().is_gap()) {
      pieces.push_back({from, 0, {}, NAN});
    }
  }

  /// Through the values at Gauss's four points, so that its integral is right to a far higher
  /// order.
  static CurvePiece cubic_through(const std::array<double, 4>& at, std::array<double, 4> values,
                                  double from) {
    for (int order = 1; order < 4; ++order) {  // Newton's divided differences.
      for (int i = 3; i >= order; --i) {
        values[i] = (values[i] - values[i - 1]) / (at[i] - at[i - order]);
      }
    }
    for (int node = 2; node >= 0; --node) {  // Multiplied out.
      for (int i = node; i < 3; ++i) {
        values[i] -= at[node] * values[i + 1];
      }
    }
    return {from, 0, {values[0], values[1], values[2], values[3]}};
  }

  void fit(double from, double to) {
    constexpr std::array<double, 4> gauss{0.06943184420297371, 0.33000947820757187,
                                          0.6699905217924281, 0.9305681557970262};
    const double width = to - from;
    int valid = 0;
    Extremes seen;
    const auto sample = [&](double x) {
      const double value = interpret(code_, {.temperature = x});
      valid += std::isfinite(value) ? 1 : 0;
      seen.include(value);
      return value;
    };
    std::array<double, 4> at{};
    std::array<double, 4> values{};
    for (std::size_t i = 0; i < gauss.size(); ++i) {
      at[i] = gauss[i] * width;
      values[i] = sample(from + at[i]);
    }
    const CurvePiece piece = cubic_through(at, values, from);
    double misfit = 0;
    for (const double x : {from, from + width / 2, to}) {
      misfit = std::max(misfit, std::abs(sample(x) - piece.value(x)));
    }
    const auto [least, greatest] = Enclosure{seen.lowest, seen.highest}.magnitude();
    const double rise = seen.highest - seen.lowest;
    // T itself is rounded.
    const double level = std::abs(scale_.reference) + to;
    const bool is_full = pieces.size() >= most_pieces;
    const bool is_finest = width < 64 * epsilon * level + 1e-24 * scale_.unit || is_full;
    if (valid == 7 && misfit <= 1e-8 * least + 16 * epsilon * (greatest + level / width * rise)) {
      greatest_ = std::max(greatest_, greatest);
      pieces.push_back(piece);
    } else if (valid == 7 && !is_full && (is_finest || rise <= 4 * epsilon * greatest_)) {
      pieces.push_back({from, 0, {values[1]}});  // The integral has no digit left for the rest.
    } else if (valid == 0 || is_finest) {
      add_gap(from);
    } else {
      fit(from, from + width / 2);
      fit(from + width / 2, to);
    }
  }

  Bytecode code_;
  StoredScale scale_;
  double greatest_ = 0;
};

/// Sets each piece's integral, outward from piece `first`, whose origin is 0 and which lies above.
/// The others' origins are their ends nearest to 0, so that small rises lose no digits.
void integrate(Curve& curve, std::size_t first) {
  std::vector<CurvePiece>& pieces = curve.pieces;
  for (std::size_t i = first + 1; i < pieces.size(); ++i) {
    pieces[i].integral_at_origin = pieces[i - 1].integral(pieces[i].origin);
  }
  for (std::size_t i = first; i-- > 0;) {
    pieces[i].integral_at_origin = pieces[i + 1].integral(pieces[i].origin);
  }
}

}  // namespace

Curve curve_of(const Table& table, double scale, double reference) {
  Curve curve;
  const auto add = [&](double from, double to, double value, double slope) {
    for (const double side : {-1, 1}) {
      const double low = side < 0 ? from : std::max(from, 0.0);
      const double high = side < 0 ? std::min(to, 0.0) : to;
      if (low < high) {
        const double origin = side < 0 ? high : low;
        const double at_origin = slope == 0 ? value : value + slope * (origin - from);
        curve.pieces.push_back({origin, 0, {scale * at_origin, scale * slope}});
        curve.knots.push_back(high);
      }
    }
  };
  const auto knot = [&](std::size_t i) { return table.knots[i] - reference; };
  const std::vector<double>& values = table.values;
  add(-HUGE_VAL, knot(0), values.front(), 0);
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    const double rise = table.interpolation == Interpolation::step ? 0 : values[i + 1] - values[i];
    add(knot(i), knot(i + 1), values[i], rise / (knot(i + 1) - knot(i)));
  }
  add(knot(values.size() - 1), HUGE_VAL, values.back(), 0);
  curve.knots.pop_back();
  integrate(curve, std::ranges::upper_bound(curve.knots, 0.0) - curve.knots.begin());
  return curve;
}

Curve curve_of(const Bytecode& formula, const StoredScale& scale) {
  Curve curve;
  std::vector<CurvePiece> below = SideFit(formula, scale, -1).pieces;
  std::ranges::reverse(below);
  for (const CurvePiece& piece : below) {
    const auto& [a, b, c, d] = piece.coefficients;
    curve.pieces.push_back({-piece.origin, 0, {a, -b, c, -d}, piece.gap});
    curve.knots.push_back(-piece.origin);
  }
  for (const CurvePiece& piece : SideFit(formula, scale, 1).pieces) {
    if (curve.pieces.size() > below.size()) {
      curve.knots.push_back(piece.origin);
    }
    curve.pieces.push_back(piece);
  }
  integrate(curve, below.size());
  return curve;
}

std::vector<double> knots_of(const Bytecode& formula, const std::vector<Variables>& samples,
                             const StoredScale& scale) {
  constexpr std::size_t most_stretches = 2000;
  std::vector<double> knots;
  for (const double side : {-1, 1}) {
    const Bytecode code = outward(formula, scale.reference, side);
    // The ends of a sample's stretches count only where none of those found so far lies within.
    std::vector<double> found;
    for (const Variables& sample : samples) {
      std::vector<double> more;
      std::size_t count = 0;
      for_each_stretch(code, sample, scale.unit, [&](double from, double to) {
        if (const auto next = std::ranges::upper_bound(found, from);
            next == found.end() || *next > to) {
          more.push_back(to);
        }
        return ++count < most_stretches;
      });
      found.insert(found.end(), more.begin(), more.end());
      std::ranges::sort(found);
    }
    for (const double distance : found) {
      knots.push_back(side * distance);
    }
  }
  std::ranges::sort(knots);
  return knots;
}

}  // namespace surfheat
