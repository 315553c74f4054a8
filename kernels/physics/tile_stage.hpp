#pragma once

#include <type_traits>

#include "kernels/physics/physics.hpp"
#include "kernels/physics/program.hpp"
#include "kernels/physics/tiles.hpp"

/// What a kernel is told, to take tiles through one stage, and what it reports.
namespace surfheat {

/// One value that was out of its range, if any was.
struct ValueFault {
  enum Culprit : int { none, value, ambient };

  Culprit culprit = none;
  /// The conductivity, for a link.
  Index index = 0;
  double number = 0;
  double temperature = 0;
  double time = 0;

  SURFHEAT_HOST_DEVICE static ValueFault first_of(const ValueFault& a, const ValueFault& b) {
    return a.culprit != none ? a : b;
  }
};

SURFHEAT_INLINE SURFHEAT_HOST_DEVICE double greater_of(double a, double b) {
  return a > b ? a : b;
}

/// Sums over some rows of one term. Each team of a kernel has its own, so that they add up in the
/// same order in every run.
struct TermSums {
  double joules = 0;
  double error_joules = 0;
  double net = 0;
  double gross = 0;
  /// The first is negated, so that both are maxima.
  double lowest_ambient = -HUGE_VAL;
  double highest_ambient = -HUGE_VAL;
  ValueFault fault;

  SURFHEAT_HOST_DEVICE static TermSums merge(const TermSums& a, const TermSums& b) {
    return {a.joules + b.joules,
            a.error_joules + b.error_joules,
            a.net + b.net,
            a.gross + b.gross,
            greater_of(a.lowest_ambient, b.lowest_ambient),
            greater_of(a.highest_ambient, b.highest_ambient),
            ValueFault::first_of(a.fault, b.fault)};
  }
};

/// A PackedTerm's programs on a processor.
struct TermView {
  ValueView value;
  ValueView ambient;
  Index value_columns;
};

/// A Tiling on a processor.
struct TilesView {
  const TileHeader* headers;
  const TileEntry* entries;
  /// Irradiation keeps some of its columns up to date.
  double* numbers;
  const TermView* terms;
  /// For each team of each entry, by rank.
  TermSums* sums;
  /// By slot, and 0 where a slot does not count in the sums.
  const double* capacity;
  /// As in PackedPhysics, or null.
  const double* stiffness;
  /// For each team of each tile.
  Slopes* slopes;
  std::uint8_t* is_resting;
  StoredScale scale;
  double inverse_unit;
  double kelvin_offset;
  double lowest_given;
  double highest_given;
  /// Whether any program has one.
  bool has_rare_operation;
  /// As in PackedPhysics.
  EnthalpyView enthalpy;
  Index field_stride;
  /// No mode of the loads decays faster than this times the greatest loss.
  double loss_factor;
};

/// A TimeLevel on a processor. The terms' constants come before its uniforms, at negative slots.
struct TimeLevelView {
  double time;
  const double* uniforms;
  double overshoot;
  double seed_size;
};

enum class TileTask {
  /// Sets the fixed rows of `end`, and sums their heat.
  impose,
  /// Sets `next_potential` and `next_values` to those of `start`.
  potential,
  /// The first LoadedStage, which evaluates no rate.
  begin,
  /// A later one.
  stage,
  /// Sets `rate`, and takes all sums.
  rate,
};

/// For a whole tile. Neighbours have nearly one state, so mostly one piece serves them all.
template <int lanes, int stride, class Real>
SURFHEAT_LANES void to_like_temperatures(const EnthalpyView& enthalpy, Index first, Real* field) {
  const Index index = enthalpy.find(&EnthalpyPiece::state, field[0], first);
  const bool is_last = index + 1 == enthalpy.piece_count;
  const EnthalpyPiece* own = enthalpy.pieces + static_cast<std::size_t>(index) * enthalpy.laws;
  const EnthalpyPiece* next = is_last ? own : own + enthalpy.laws;
  double states[lanes];
  double capacities[lanes];
  double slopes[lanes];
  double ends[lanes];
  for (int k = 0; k < lanes; ++k) {
    states[k] = own->origin;
    capacities[k] = 1;
    slopes[k] = 0;
    ends[k] = is_last ? HUGE_VAL : next->origin;
  }
  for (Index law = 0; law < enthalpy.laws; ++law) {
    const EnthalpyPiece excess = own[law];
    const double end = next[law].state;
    for (int k = 0; k < lanes; ++k) {
      const double share = enthalpy.share(law, first + k * stride);
      states[k] += share * excess.state;
      capacities[k] += share * excess.capacity;
      slopes[k] += share * excess.slope;
      ends[k] += share * end;
    }
  }
  const double origin = own->origin;
  std::int64_t outside = 0;
  for (int k = 0; k < lanes; ++k) {
    const double state = field[k];
    const bool is_inside = ((index == 0) | (state > states[k])) & (state <= ends[k]);
    const EnthalpyPiece piece{origin, states[k], capacities[k], slopes[k]};
    field[k] = static_cast<Real>(is_inside ? piece.temperature_at(state) : state);
    ends[k] = is_inside ? 0 : 1;
    outside += is_inside ? 0 : 1;
  }
  for (int k = 0; k < lanes && outside > 0; ++k) {
    if (ends[k] != 0) {
      field[k] = static_cast<Real>(enthalpy.temperature(field[k], first + k * stride));
    }
  }
}

/// Turns some lanes' states into temperatures. Lane k is row `first + k * stride`.
template <int lanes, int stride, class Real>
SURFHEAT_LANES void to_temperatures(const EnthalpyView& enthalpy, Index first, Real* field) {
  if constexpr (lanes <= 4) {
    for (int k = 0; k < lanes; ++k) {
      field[k] = static_cast<Real>(enthalpy.temperature(field[k], first + k * stride));
    }
  } else {
    to_like_temperatures<lanes, stride>(enthalpy, first, field);
  }
}

/// What a program at `row` reads as Operand::field. Species come only in double.
template <class Real>
SURFHEAT_HOST_DEVICE OtherFields fields_at(const Real* values, Index stride, Index row,
                                           const Real* held = nullptr) {
  if constexpr (std::is_same_v<Real, double>) {
    if (stride > 0) {
      const Index place = row % stride;
      return {values + place, static_cast<std::size_t>(stride),
              (held != nullptr ? held : values) + place};
    }
  }
  return {};
}

/// The field is `start` plus `change`. Conduction is the PackedOperator's product with its
/// potential, which is the field itself where the conductivity is constant. A stage leaves the next
/// potential, so that the following one has only that to gather from its neighbours.
template <class Real>
struct TileStage {
  TileTask task;
  TilesView tiles;
  /// Of the field, and of the stage's result.
  TimeLevelView now;
  TimeLevelView next;
  LoadedStage coefficients;

  /// A null field is read as zeros, and not written.
  const Real* start;
  const Real* start_rate;
  const Real* change;
  const Real* earlier_change;
  /// It may be `earlier_change`.
  Real* next_change;
  Real* next_potential;
  /// Null unless there are species or enthalpy. Then they are the temperatures and the species, of
  /// the field and of the stage's result. The second may be `next_potential`.
  const Real* values;
  Real* next_values;
  /// A probe adds its rate, and the first sets it to the start's rate before that, with this
  /// weight. TileTask::rate adds its rate too, and the change times `coefficients.last`.
  Real* error;
  bool starts_error;
  double start_error_weight;

  /// For TileTask::rate: the rate, the field itself, and the loss, which needs the slopes.
  Real* rate;
  Real* end;
  Real* loss;
  bool finds_slopes;
  /// As in LoadedStep, for the stage that decides which teams rest. Else 0.
  double resting_rate;
  /// Whether that is decided. A team that rests leaves all as it is, until TileTask::rate.
  bool may_rest;
  /// What the links add to a row's rate, and to its stiffness. Null if there are none.
  const double* link_rate;
  const double* link_stiffness;
};

}  // namespace surfheat
