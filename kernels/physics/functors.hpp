#pragma once

#include <cmath>

#include "kernels/packed_operator.hpp"
#include "kernels/physics/value_view.hpp"

/// The physics of one row or one entry, written once for both processors.
namespace surfheat::functors {

/// Sums over the rows of one condition.
struct ConditionSums {
  double net = 0;
  double gross = 0;
  double lowest_ambient = HUGE_VAL;
  double highest_ambient = -HUGE_VAL;
  ValueFault fault;
};

struct SummedOverCondition {
  using Result = ConditionSums;

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {a.net + b.net, a.gross + b.gross,
            a.lowest_ambient < b.lowest_ambient ? a.lowest_ambient : b.lowest_ambient,
            a.highest_ambient > b.highest_ambient ? a.highest_ambient : b.highest_ambient,
            ValueFault::first_of(a.fault, b.fault)};
  }
};

/// A PackedCondition on a processor, at one moment.
struct ConditionView {
  Law law;
  const Index* rows;
  const double* weights;
  SitesView sites;
  ValueView value;
  ValueView ambient;
  StoredScale scale;
  double kelvin_offset;
  const double* capacity;
};

/// Adds a load to the rate, and its slope to the loss. It sums the watts.
template <class Real>
struct ApplyLoad : SummedOverCondition {
  ConditionView load;
  const Real* field;
  Real* rate;
  /// Null unless the load is to be linearised.
  Real* loss;

  /// What the load's value multiplies, and how that changes with T.
  struct Drive {
    double amount;
    double slope;
  };

  /// `gap` is ambient - T.
  SURFHEAT_HOST_DEVICE Drive drive(double temperature, double gap) const {
    if (load.law == Law::convection) {
      return {gap, -1};
    }
    if (load.law == Law::radiation) {
      // Factored, so that a small gap loses no digits. A trial step may dip below absolute zero,
      // and the magnitudes still pull it back.
      const double own = std::abs(temperature + load.kelvin_offset);
      const double other = std::abs(temperature + gap + load.kelvin_offset);
      return {gap * (own + other) * (own * own + other * other), -4 * own * own * own};
    }
    return {1, 0};
  }

  /// By the narrowest central difference that stands clear of rounding, since the scale on which a
  /// formula changes is unknown. Where that leaves the formula's domain, the slope is left out.
  SURFHEAT_HOST_DEVICE double value_slope(Index site, double temperature, double value) const {
    const double widest = 1e-7 * (load.scale.unit + std::abs(temperature));
    for (double reach = 1e-7 * std::abs(temperature) + 1e-18 * load.scale.unit;; reach *= 1e4) {
      const double rise = load.value(load.sites, site, temperature + reach) -
                          load.value(load.sites, site, temperature - reach);
      if (!(std::abs(rise) <= 1e-8 * std::abs(value) && reach < widest)) {
        return std::abs(rise) < HUGE_VAL ? rise / (2 * reach) : 0;
      }
    }
  }

  SURFHEAT_HOST_DEVICE Result operator()(Index site) const {
    const Index row = load.rows[site];
    const double temperature = load.scale.temperature(field[row]);
    Result sums;
    const double value = load.value(load.sites, site, temperature);
    if (!load.value.range.holds(value)) {
      sums.fault = {ValueFault::value, value, temperature};
    }
    double gap = 0;
    if (load.law != Law::source) {
      const double ambient = load.ambient(load.sites, site, temperature);
      if (!load.ambient.range.holds(ambient)) {
        sums.fault = {ValueFault::ambient, ambient, temperature};
      }
      sums.lowest_ambient = sums.highest_ambient = ambient;
      gap = load.scale.unit * (load.scale.stored(ambient) - field[row]);
    }

    const Drive pull = drive(temperature, gap);
    sums.net = load.weights[site] * value * pull.amount;
    sums.gross = std::abs(sums.net);
    rate[row] += static_cast<Real>(sums.net / (load.capacity[row] * load.scale.unit));
    if (loss != nullptr) {
      double slope = value * pull.slope;
      if (load.value.uses_temperature) {
        slope += value_slope(site, temperature, value) * pull.amount;
      }
      loss[row] -= static_cast<Real>(load.weights[site] * slope / load.capacity[row]);
    }
    return sums;
  }
};

/// Sets fixed rows. It sums capacity * (T - reference).
template <class Real>
struct Impose : SummedOverCondition {
  ConditionView fixed;
  Real* field;

  SURFHEAT_HOST_DEVICE Result operator()(Index site) const {
    const Index row = fixed.rows[site];
    const double temperature = fixed.value(fixed.sites, site, 0);
    field[row] = static_cast<Real>(fixed.scale.stored(temperature));
    Result sums;
    sums.net = fixed.capacity[row] * (temperature - fixed.scale.reference);
    if (!fixed.value.range.holds(temperature)) {
      sums.fault = {ValueFault::value, temperature, temperature};
    }
    return sums;
  }
};

template <class Real>
struct MatrixView {
  const Index* slice_starts;
  const Index* neighbours;
  Real* conductances;

  SURFHEAT_HOST_DEVICE Index first_entry(Index row) const {
    return slice_starts[row / slice_rows] * slice_rows + row % slice_rows;
  }
  SURFHEAT_HOST_DEVICE Index end_entry(Index row) const {
    return slice_starts[row / slice_rows + 1] * slice_rows;
  }
};

/// After the loads: takes what flows into fixed rows off their rate, and sums it as watts out.
template <class Real>
struct HoldFixed : SummedOverCondition {
  ConditionView fixed;
  MatrixView<Real> matrix;
  const Real* field;
  Real* rate;
  Real* loss;

  SURFHEAT_HOST_DEVICE Result operator()(Index site) const {
    const Index row = fixed.rows[site];
    double inflow = fixed.capacity[row] * rate[row];
    for (Index entry = matrix.first_entry(row); entry < matrix.end_entry(row);
         entry += slice_rows) {
      const double difference = field[matrix.neighbours[entry]] - field[row];
      inflow += matrix.conductances[entry] * difference;
    }
    rate[row] = 0;
    loss[row] = 0;
    Result sums;
    sums.net = -fixed.scale.unit * inflow;
    sums.gross = std::abs(sums.net);
    return sums;
  }
};

template <class Real>
struct Scatter {
  const Index* places;
  const double* values;
  Real* target;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    target[places[i]] = static_cast<Real>(values[i]);
  }
};

/// Multiplies by a factor that is not negative, and sets to zero what is not positive.
template <class Real>
struct ScalePositive {
  Real* values;
  Real factor;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    values[i] = factor > 0 && values[i] > 0 ? factor * values[i] : 0;
  }
};

template <class Real>
struct StopAtLevel {
  const Real* before;
  Real* after;
  Real level;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    if (before[row] > level && after[row] < level) {
      after[row] = level;
    }
  }
};

/// Adds a PackedConductivity to the matrix. An edge's two entries add the same numbers in the same
/// order, so the matrix stays symmetric to the bit, and conduction makes no heat.
template <class Real>
struct AddConductivity {
  using Result = ValueFault;

  ValueView value;
  SitesView sites;
  const Index* entries;
  const Index* rows;
  const Index* term_starts;
  const double* term_weights;
  const Index* term_sites;
  StoredScale scale;
  MatrixView<Real> matrix;
  const Real* field;

  SURFHEAT_HOST_DEVICE Result operator()(Index i) const {
    const Index entry = entries[i];
    const double own = scale.temperature(field[rows[i]]);
    const double other = scale.temperature(field[matrix.neighbours[entry]]);
    const double low = own < other ? own : other;
    const double high = own < other ? other : own;
    ValueFault fault;
    double conductance = 0;
    for (Index term = term_starts[i]; term < term_starts[i + 1]; ++term) {
      const double conductivity = value.mean(sites, term_sites[term], low, high);
      if (!value.range.holds(conductivity)) {
        fault = {ValueFault::value, conductivity, (low + high) / 2};
      }
      conductance += term_weights[term] * conductivity;
    }
    matrix.conductances[entry] += static_cast<Real>(conductance);
    return fault;
  }

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return ValueFault::first_of(a, b);
  }
};

/// The greatest loss plus conduction bound. A negative `conduction_bound` asks for Gershgorin's.
template <class Real>
struct FastestRate {
  using Result = double;

  MatrixView<Real> matrix;
  const Real* inverse_capacity;
  const Real* loss;
  double conduction_bound;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const {
    if (conduction_bound >= 0) {
      return conduction_bound + loss[row];
    }
    double sum = 0;
    for (Index entry = matrix.first_entry(row); entry < matrix.end_entry(row);
         entry += slice_rows) {
      sum += std::abs(matrix.conductances[entry]);
    }
    return 2 * sum * inverse_capacity[row] + loss[row];
  }

  SURFHEAT_HOST_DEVICE static Result merge(Result a, Result b) { return a > b ? a : b; }
};

}  // namespace surfheat::functors
