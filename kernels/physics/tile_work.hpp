#pragma once

#include "kernels/physics/tile_stage.hpp"

namespace surfheat {

/// All that happens to rows in a stage, once their rate from conduction is known: the loads, the
/// fixed values, the sums, the recurrence and the next potential. It is written once, as loops over
/// the lanes of a Team, which is a CPU thread with a whole tile or a GPU warp with part of one:
///
/// - `lanes` and `stride`: lane k of a thread is slot `offset + k * stride` of the tile;
/// - `per_tile`, the teams of a tile, `rank` among them, and `is_leader()` of the team's threads;
/// - `Lanes<T>(pointer)`, which reads lanes of a list, or zeros for null, perhaps at once;
/// - `sum(term)`, `greatest(term)` and `any(test)` over all the team's lanes;
/// - `is_first(flag)` of its threads, and `add(total, amount)` for a total that only it adds to;
/// - `evaluate(value, inputs, result)`, which runs a program;
/// - `has_values`, without which it takes no stage that has `values`.
///
/// `kind` is TileTask::stage or TileTask::rate, or else stands for any of the other tasks.
template <class Team, class Real, TileTask kind>
class TileWork {
  static constexpr bool is_rate = kind == TileTask::rate;
  static constexpr int lanes = Team::lanes;
  static constexpr int stride = Team::stride;
  template <class T>
  using Lanes = typename Team::template Lanes<T>;
  using Values = double[lanes];

 public:
  /// The tile's first slot is at `first` in the stage's fields.
  SURFHEAT_LANES TileWork(const TileStage<Real>& stage, const Team& team, Index tile, Index first)
      : stage_(stage),
        tiles_(stage.tiles),
        team_(team),
        tile_(tile),
        at_(first + team.offset),
        header_(stage.tiles.headers[tile]),
        capacity_(stage.tiles.capacity + tile * tile_rows + team.offset),
        start_(stage.start + at_),
        change_(lanes_of(stage.change)) {}

  /// Whether the team has nothing to do in this stage.
  SURFHEAT_LANES static bool rests(const TileStage<Real>& stage, const Team& team, Index tile) {
    return stage.may_rest && stage.tiles.is_resting[tile * Team::per_tile + team.rank] != 0;
  }

  /// `conduct(rate)` sets each lane's sum of conductance * (neighbour's potential - own) /
  /// capacity.
  template <class Conduct>
  SURFHEAT_LANES void run(const Conduct& conduct) {
    if constexpr (is_rate || kind == TileTask::stage) {
      conduct(rate_);
      add_terms();
    }
    if constexpr (is_rate) {
      write_results();
    } else if constexpr (kind == TileTask::stage) {
      if (stage_.resting_rate > 0) {
        decide_on_rest();
      }
      advance();
    } else if (stage_.task == TileTask::begin) {
      each([&](int k) { rate_[k] = temperature_[k] = 0; });
      advance();
    } else if (stage_.task == TileTask::potential) {
      Real field[lanes];
      each([&](int k) { field[k] = start_[k]; });
      write_potential(field);
    } else {
      impose();
    }
  }

  SURFHEAT_LANES const Lanes<double>& capacity() const { return capacity_; }

 private:
  template <class Body>
  SURFHEAT_LANES static void each(const Body& body) {
    SURFHEAT_INDEPENDENT
    for (int k = 0; k < lanes; ++k) {
      body(k);
    }
  }

  SURFHEAT_LANES const Real* lanes_of(const Real* field) const {
    return field != nullptr ? field + at_ : nullptr;
  }

  template <class Value>
  SURFHEAT_LANES void write(Real* field, const Value& value) const {
    if (field != nullptr) {
      Real* to = field + at_;
      each([&](int k) { to[k * stride] = static_cast<Real>(value(k)); });
    }
  }

  SURFHEAT_LANES double field(int k) const { return start_[k] + change_[k]; }

  SURFHEAT_LANES bool has_enthalpy() const {
    return Team::has_values && at_ < tiles_.enthalpy.rows;
  }

  /// Of a lane that is held at a stored temperature.
  SURFHEAT_LANES double state_at(double stored, int k) const {
    return has_enthalpy() ? tiles_.enthalpy.state(stored, at_ + k * stride) : stored;
  }

  SURFHEAT_LANES TermSums& sums_of(const TileEntry& entry) const {
    return tiles_.sums[entry.rank * Team::per_tile + team_.rank];
  }

  SURFHEAT_LANES const double* numbers_of(const TileEntry& entry, Index block) const {
    return tiles_.numbers + std::size_t{tile_rows} * (entry.numbers + block) + team_.offset;
  }

  SURFHEAT_LANES void read_weights(const TileEntry& entry) {
    if (const double weight = entry.even_weight; weight > 0) {
      each([&](int k) { weight_[k] = weight; });
    } else {
      const Lanes<double> weights(numbers_of(entry, 0));
      each([&](int k) { weight_[k] = weights[k]; });
    }
  }

  /// Calls `find(temperatures, values)`. A lane that is out of range is tried again within the
  /// given temperatures, if only the solver's error can have taken it out of them. It reports the
  /// first that stays out of range.
  template <class Find>
  SURFHEAT_LANES void find_in_range(const TileEntry& entry, const ValueRange range,
                                    ValueFault::Culprit culprit, const TimeLevelView& time_level,
                                    Values& values, const Find& find) {
    const auto is_outside = [&](int k) { return !range.holds(values[k]) & (weight_[k] > 0); };
    for (bool is_retry = false;; is_retry = true) {
      find(temperature_, values);
      if (!team_.any(is_outside)) {
        return;
      }
      if (is_retry) {
        break;
      }
      for (int k = 0; k < lanes; ++k) {
        const double within =
            std::fmin(std::fmax(temperature_[k], tiles_.lowest_given), tiles_.highest_given);
        if (is_outside(k) && std::fabs(within - temperature_[k]) <= time_level.overshoot) {
          temperature_[k] = within;
        }
      }
    }
    for (int k = 0; k < lanes; ++k) {
      ValueFault& fault = sums_of(entry).fault;
      if (team_.is_first(is_outside(k) && capacity_[k] > 0) && fault.culprit == ValueFault::none) {
        fault = {culprit, 0, values[k], temperature_[k], time_level.time};
      }
    }
  }

  SURFHEAT_LANES void run_program(const TileEntry& entry, ValueFault::Culprit which,
                                  const TimeLevelView& time_level, const double* temperature,
                                  double* result) const {
    const TermView& term = tiles_.terms[entry.term];
    const bool is_value = which == ValueFault::value;
    const Index block = (entry.even_weight > 0 ? 0 : 1) + (is_value ? 0 : term.value_columns);
    Team::evaluate(
        is_value ? term.value : term.ambient,
        {time_level.uniforms, numbers_of(entry, block), tile_rows,
         fields_at(stage_.values, Team::has_values ? tiles_.field_stride : 0, at_, stage_.start)},
        temperature, result);
  }

  /// The host has checked the values that have a slot.
  SURFHEAT_LANES void evaluate(const TileEntry& entry, ValueFault::Culprit which,
                               const TimeLevelView& time_level, Values& result) {
    const bool is_value = which == ValueFault::value;
    if (const Index slot = is_value ? entry.value_slot : entry.ambient_slot;
        slot != TileEntry::no_slot) {
      const double number = time_level.uniforms[slot];
      each([&](int k) { result[k] = number; });
      return;
    }
    const TermView& term = tiles_.terms[entry.term];
    find_in_range(entry, is_value ? term.value.range : term.ambient.range, which, time_level,
                  result, [&](const double* temperature, double* values) {
                    run_program(entry, which, time_level, temperature, values);
                  });
  }

  SURFHEAT_LANES void impose() {
    for (Index i = header_.end_of_loads; i < header_.end_entry; ++i) {
      const TileEntry& entry = tiles_.entries[i];
      if (entry.law != Law::fixed) {
        break;
      }
      each([&](int k) { temperature_[k] = 0; });
      read_weights(entry);
      Values value;
      evaluate(entry, ValueFault::value, stage_.now, value);
      const StoredScale scale = tiles_.scale;
      for (int k = 0; k < lanes; ++k) {
        if (weight_[k] > 0) {
          const double state = state_at(scale.stored(value[k]), k);
          stage_.end[at_ + k * stride] = static_cast<Real>(state);
          value[k] = has_enthalpy() ? scale.temperature(state) : value[k];
        }
      }
      const double heat = team_.sum([&](int k) {
        // Outside the choice: at -O3, GCC 12 gets a sum of masked loads wrong.
        const double own = capacity_[k] * (value[k] - scale.reference);
        return weight_[k] > 0 ? own : 0;
      });
      if (team_.is_leader()) {
        sums_of(entry).net = heat;
      }
    }
  }

  SURFHEAT_LANES void add_terms() {
    const StoredScale scale = tiles_.scale;
    if (has_enthalpy()) {
      each([&](int k) { value_[k] = stage_.values[at_ + k * stride]; });
    } else {
      each([&](int k) { value_[k] = field(k); });
    }
    each([&](int k) { temperature_[k] = scale.temperature(value_[k]); });
    if (stage_.link_rate != nullptr) {
      each([&](int k) { rate_[k] += stage_.link_rate[at_ + k * stride]; });
    }
    if constexpr (is_rate) {
      const Lanes<double> stiffness(tiles_.stiffness != nullptr
                                        ? tiles_.stiffness + tile_ * tile_rows + team_.offset
                                        : nullptr);
      each([&](int k) {
        conduction_[k] = rate_[k];
        slope_[k] = 0;
        stiffness_[k] = stiffness[k];
        is_free_[k] = 1;
      });
    }
    for (Index i = header_.first_entry; i < header_.end_of_loads; ++i) {
      add_load(tiles_.entries[i]);
    }
    for (Index i = header_.end_of_loads; i < header_.end_entry; ++i) {
      if (const TileEntry& entry = tiles_.entries[i]; entry.law == Law::fixed) {
        hold(entry);
      } else if constexpr (is_rate) {
        scale_stiffness(entry);
      }
    }
  }

  /// Adds `gain(k)`, in stored units a second, to each lane's rate, and sums it as watts.
  template <class Gain>
  SURFHEAT_LANES void add_and_book(const TileEntry& entry, const Gain& gain) {
    Values sizes;
    const double net = tiles_.scale.unit * team_.sum([&](int k) {
      const double own = gain(k);
      rate_[k] += own;
      const double flow = capacity_[k] > 0 ? capacity_[k] * own : 0;
      if constexpr (is_rate) {
        sizes[k] = std::fabs(flow);
      }
      return flow;
    });
    booked_ = greater_of(booked_, std::fabs(net));
    if constexpr (is_rate) {
      const double gross = tiles_.scale.unit * team_.sum([&](int k) { return sizes[k]; });
      if (team_.is_leader()) {
        sums_of(entry).net = net;
        sums_of(entry).gross = gross;
      }
    } else if (team_.is_leader()) {
      Team::add(sums_of(entry).joules, stage_.coefficients.weight * net);
      if (stage_.error != nullptr) {
        Team::add(sums_of(entry).error_joules, stage_.coefficients.error_weight * net);
      }
    }
  }

  /// After the loads: what flows into a fixed row is taken out again.
  SURFHEAT_LANES void hold(const TileEntry& entry) {
    read_weights(entry);
    add_and_book(entry, [&](int k) { return weight_[k] > 0 ? -rate_[k] : 0; });
    if constexpr (is_rate) {
      each([&](int k) { is_free_[k] = weight_[k] > 0 ? 0 : is_free_[k]; });
    }
  }

  SURFHEAT_LANES void add_load(const TileEntry& entry) {
    const bool has_ambient = entry.law != Law::source;
    const double* uniforms = stage_.now.uniforms;
    const double per_unit = tiles_.inverse_unit;
    if (entry.even_weight > 0 && entry.value_slot != TileEntry::no_slot &&
        (!has_ambient || entry.ambient_slot != TileEntry::no_slot)) {
      const double strength = entry.even_weight * uniforms[entry.value_slot] * per_unit;
      const double ambient = has_ambient ? uniforms[entry.ambient_slot] : 0;
      apply_law(entry, [=](int /*k*/) { return strength; }, [=](int /*k*/) { return ambient; });
      if (is_rate && has_ambient && team_.is_leader()) {
        sums_of(entry).lowest_ambient = -ambient;
        sums_of(entry).highest_ambient = ambient;
      }
      return;
    }

    read_weights(entry);
    Values value;
    Values ambient;
    evaluate(entry, ValueFault::value, stage_.now, value);
    if (has_ambient) {
      evaluate(entry, ValueFault::ambient, stage_.now, ambient);
    }
    const auto ambient_at = [&](int k) { return ambient[k]; };
    apply_law(
        entry, [&](int k) { return weight_[k] > 0 ? weight_[k] * value[k] * per_unit : 0; },
        ambient_at);
    if constexpr (is_rate) {
      if (has_ambient) {
        note_ambient(entry, ambient);
      }
      if (stage_.finds_slopes && tiles_.terms[entry.term].value.uses_temperature) {
        Values value_slope;
        find_value_slope(entry, value, value_slope);
        with_law(entry.law, ambient_at, [&](const auto& drive, const auto& /*drive_slope*/) {
          each([&](int k) { slope_[k] += weight_[k] * value_slope[k] * drive(k); });
        });
      }
    }
  }

  /// Calls `use(drive, drive_slope)`, with what the law's value multiplies in each lane, and how
  /// that changes with T.
  template <class Ambient, class Use>
  SURFHEAT_LANES void with_law(Law law, const Ambient& ambient, const Use& use) const {
    const StoredScale scale = tiles_.scale;
    const double offset = tiles_.kelvin_offset;
    const auto gap = [&](int k) { return (ambient(k) - scale.reference) - scale.unit * value_[k]; };
    // A trial step may dip below absolute zero, and the magnitudes still pull it back.
    const auto own = [&](int k) { return std::fabs(temperature_[k] + offset); };
    if (law == Law::source) {
      use([](int /*k*/) { return 1.0; }, [](int /*k*/) { return 0.0; });
    } else if (law == Law::convection) {
      use(gap, [](int /*k*/) { return -1.0; });
    } else {
      // Factored, so that a small gap loses no digits.
      const auto fourth_powers = [&](int k) {
        const double other = ambient(k) + offset;
        return gap(k) * (own(k) + other) * (own(k) * own(k) + other * other);
      };
      use(fourth_powers, [&](int k) { return -4 * own(k) * own(k) * own(k); });
    }
  }

  template <class Strength, class Ambient>
  SURFHEAT_LANES void apply_law(const TileEntry& entry, const Strength& strength,
                                const Ambient& ambient) {
    const double unit = tiles_.scale.unit;
    with_law(entry.law, ambient, [&](const auto& drive, [[maybe_unused]] const auto& drive_slope) {
      add_and_book(entry, [&](int k) {
        if constexpr (is_rate) {
          slope_[k] += strength(k) * unit * drive_slope(k);
        }
        return strength(k) * drive(k);
      });
    });
  }

  SURFHEAT_LANES bool counts_for_term(int k) const { return (weight_[k] > 0) & (capacity_[k] > 0); }

  SURFHEAT_LANES void note_ambient(const TileEntry& entry, const Values& ambient) const {
    const double lowest =
        team_.greatest([&](int k) { return counts_for_term(k) ? -ambient[k] : -HUGE_VAL; });
    const double highest =
        team_.greatest([&](int k) { return counts_for_term(k) ? ambient[k] : -HUGE_VAL; });
    if (team_.is_leader()) {
      sums_of(entry).lowest_ambient = lowest;
      sums_of(entry).highest_ambient = highest;
    }
  }

  /// By the narrowest difference that stands clear of rounding, since the scale on which a formula
  /// changes is unknown. Where that leaves the formula's domain, the slope is left out.
  SURFHEAT_LANES void find_value_slope(const TileEntry& entry, const Values& value,
                                       Values& slope) const {
    const double unit = tiles_.scale.unit;
    Values shifted;
    each([&](int k) {
      shifted[k] = temperature_[k] + (1e-7 * std::fabs(temperature_[k]) + 1e-18 * unit);
    });
    for (bool is_open = true; is_open;) {
      Values there;
      run_program(entry, ValueFault::value, stage_.now, shifted, there);
      is_open = team_.any([&](int k) {
        const double reach = shifted[k] - temperature_[k];
        const double rise = there[k] - value[k];
        const bool widens = (std::fabs(rise) <= 1e-9 * std::fabs(value[k])) &
                            (reach < 5e-8 * (unit + std::fabs(temperature_[k])));
        slope[k] = ((std::fabs(rise) < HUGE_VAL) & (weight_[k] > 0)) ? rise / reach : 0;
        shifted[k] = widens ? temperature_[k] + 1e4 * reach : shifted[k];
        return widens;
      });
    }
  }

  SURFHEAT_LANES void scale_stiffness(const TileEntry& entry) {
    const ValueView& value = tiles_.terms[entry.term].value;
    const double factor = stage_.now.uniforms[entry.value_slot];
    const double reference = tiles_.scale.reference;
    read_weights(entry);
    Values conductivity;
    find_in_range(entry, value.range, ValueFault::value, stage_.now, conductivity,
                  [&](const double* temperature, double* values) {
                    Values rise;
                    each([&](int k) { rise[k] = temperature[k] - reference; });
                    program::for_each_piece<lanes>(value.curve, rise,
                                                   [&](int k, const CurvePiece& piece) {
                                                     values[k] = factor * piece.value(rise[k]);
                                                   });
                  });
    each([&](int k) { stiffness_[k] *= weight_[k] > 0 ? conductivity[k] : 1; });
  }

  SURFHEAT_LANES void write_results() {
    const double of_change = stage_.coefficients.last;
    const double of_rate = stage_.coefficients.error_weight;
    const bool has_rested = rests(stage_, team_, tile_);
    const Lanes<Real> so_far(has_rested ? nullptr : lanes_of(stage_.error));
    write(stage_.rate, [&](int k) { return rate_[k]; });
    write(stage_.end, [&](int k) { return field(k); });
    write(stage_.error, [&](int k) {
      return is_free_[k] * (so_far[k] + of_change * change_[k] + of_rate * rate_[k]);
    });
    if (stage_.finds_slopes) {
      write_slopes(has_rested);
    }
  }

  /// Species differ in size, but a trace of any grows in proportion to itself.
  SURFHEAT_LANES bool is_seed(int k, double load, double seed_size) const {
    return tiles_.field_stride > 0
               ? std::fabs(load - slope_[k] * value_[k]) < 0.02 * std::fabs(load)
               : std::fabs(load) < seed_size * slope_[k];
  }

  SURFHEAT_LANES void write_slopes(bool has_rested) {
    if (stage_.link_stiffness != nullptr) {
      each([&](int k) { stiffness_[k] += stage_.link_stiffness[at_ + k * stride]; });
    }
    // Net growth is left out of the loss, so that the linear systems stay positive definite.
    const auto loss = [&](int k) { return ((slope_[k] < 0) & (is_free_[k] > 0)) ? -slope_[k] : 0; };
    const auto counts = [&](int k) { return (is_free_[k] > 0) & (capacity_[k] > 0); };
    write(stage_.loss, loss);
    Slopes slopes;
    slopes.fastest_rate = team_.greatest(
        [&](int k) { return counts(k) ? stiffness_[k] + tiles_.loss_factor * loss(k) : 0; });
    if (has_rested) {
      slopes.unrest = team_.greatest([&](int k) { return counts(k) ? std::fabs(rate_[k]) : 0; });
    }
    const auto gains = [&](int k) { return counts(k) & (slope_[k] > 0); };
    if (team_.any(gains)) {
      slopes.steepest_gain = team_.greatest([&](int k) { return gains(k) ? slope_[k] : 0; });
      // A row whose gain conduction carries off does not grow.
      Values seeds;
      const double seed_size = stage_.now.seed_size;
      slopes.growth = team_.greatest([&](int k) {
        const double load = rate_[k] - conduction_[k];
        const double share = rate_[k] / load;
        const double growth = (gains(k) & (share > 0)) ? slope_[k] * (share < 1 ? share : 1) : 0;
        const bool is_small = is_seed(k, load, seed_size);
        seeds[k] = ((share < 3) & is_small) ? growth : 0;
        return growth;
      });
      slopes.seed_growth = team_.greatest([&](int k) { return seeds[k]; });
    }
    if (team_.is_leader()) {
      tiles_.slopes[tile_ * Team::per_tile + team_.rank] = slopes;
    }
  }

  /// Far from a beam or a heater, nothing happens. A fixed value may start to move, though.
  SURFHEAT_LANES void decide_on_rest() {
    const double limit = stage_.resting_rate;
    const double booked_limit = limit * tiles_.scale.unit * tile_rows;
    const bool is_held = header_.end_of_loads < header_.end_entry &&
                         tiles_.entries[header_.end_of_loads].law == Law::fixed;
    const bool is_busy = is_held || team_.any([&](int k) {
      const double capacity = capacity_[k];
      const bool moves = std::fabs(rate_[k]) >= limit;
      return moves | ((capacity > 0) & (booked_ > booked_limit * capacity));
    });
    if (team_.is_leader()) {
      tiles_.is_resting[tile_ * Team::per_tile + team_.rank] = is_busy ? 0 : 1;
    }
  }

  /// Takes the recurrence's step, and sets the fixed rows of its result.
  SURFHEAT_LANES void advance() {
    const LoadedStage weights = stage_.coefficients;
    const Lanes<Real> start_rate(stage_.start_rate + at_);
    const Lanes<Real> earlier(lanes_of(stage_.earlier_change));
    if (stage_.error != nullptr) {
      const Lanes<Real> so_far(lanes_of(stage_.starts_error ? stage_.start_rate : stage_.error));
      const double of_that = stage_.starts_error ? stage_.start_error_weight : 1;
      write(stage_.error,
            [&](int k) { return of_that * so_far[k] + weights.error_weight * rate_[k]; });
    }
    const auto next_change = [&](int k) {
      return static_cast<Real>(weights.start_rate * start_rate[k] +
                               weights.before_last * earlier[k] + weights.last * change_[k] +
                               weights.rate * rate_[k]);
    };
    if (header_.end_of_loads == header_.end_entry && !writes_values()) {
      Real* change = stage_.next_change + at_;
      Real* potential = stage_.next_potential + at_;
      each([&](int k) {
        const Real next = next_change(k);
        change[k * stride] = next;
        potential[k * stride] = start_[k] + next;
      });
      return;
    }

    Real next[lanes];
    each([&](int k) { next[k] = next_change(k); });
    for (Index i = header_.end_of_loads; i < header_.end_entry; ++i) {
      if (const TileEntry& entry = tiles_.entries[i]; entry.law == Law::fixed) {
        read_weights(entry);
        Values value;
        evaluate(entry, ValueFault::value, stage_.next, value);
        const double reference = tiles_.scale.reference;
        const double per_unit = tiles_.inverse_unit;
        each([&](int k) { value[k] = (value[k] - reference) * per_unit; });
        for (int k = 0; k < lanes && has_enthalpy(); ++k) {
          value[k] = weight_[k] > 0 ? state_at(value[k], k) : 0;
        }
        each([&](int k) {
          const Real change = static_cast<Real>(value[k]) - start_[k];
          next[k] = weight_[k] > 0 ? change : next[k];
        });
      }
    }
    write(stage_.next_change, [&](int k) { return next[k]; });
    each([&](int k) { next[k] += start_[k]; });
    write_potential(next);
  }

  /// Whether the values take more than writing the potential.
  SURFHEAT_LANES bool writes_values() const {
    return has_enthalpy() || (Team::has_values && stage_.next_values != nullptr &&
                              stage_.next_values != stage_.next_potential);
  }

  /// It overwrites `field`.
  SURFHEAT_LANES void write_potential(Real* field) {
    if (has_enthalpy()) {
      to_temperatures<lanes, stride>(tiles_.enthalpy, at_, field);
    }
    if (writes_values()) {
      write(stage_.next_values, [&](int k) { return field[k]; });
    }
    for (Index i = header_.end_of_loads; i < header_.end_entry; ++i) {
      if (const TileEntry& entry = tiles_.entries[i]; entry.law == Law::conduction) {
        read_weights(entry);
        const double factor = tiles_.inverse_unit * stage_.next.uniforms[entry.value_slot];
        const double unit = tiles_.scale.unit;
        Values rise;
        each([&](int k) { rise[k] = weight_[k] > 0 ? unit * field[k] : 0; });
        program::for_each_piece<lanes>(
            tiles_.terms[entry.term].value.curve, rise, [&](int k, const CurvePiece& piece) {
              field[k] =
                  weight_[k] > 0 ? static_cast<Real>(factor * piece.integral(rise[k])) : field[k];
            });
      }
    }
    write(stage_.next_potential, [&](int k) { return field[k]; });
  }

  const TileStage<Real>& stage_;
  const TilesView& tiles_;
  const Team& team_;
  Index tile_;
  /// The first lane's place in the fields.
  Index at_;
  TileHeader header_;

  /// Zero where a slot does not count.
  Lanes<double> capacity_;
  Lanes<Real> start_;
  Lanes<Real> change_;
  /// The most watts that any term has booked, in size.
  double booked_ = 0;

  /// The temperature or the species, as stored and as it is.
  alignas(Team::alignment) Values value_;
  alignas(Team::alignment) Values temperature_;
  alignas(Team::alignment) Values rate_;
  /// Over capacity, for the term at hand.
  Values weight_;
  /// For TileTask::rate: conduction's part of the rate, the loads' slope, the row's decay rate, and
  /// 1 unless it is fixed.
  Values conduction_;
  Values slope_;
  Values stiffness_;
  Values is_free_;
};

}  // namespace surfheat
