#pragma once

#include "kernels/kinetics/kinetics.hpp"
#include "kernels/kinetics/row_loads.hpp"

namespace surfheat::kinetics {

/// After a step with its Switches held: corrects the gates at one place, and the rates and the
/// errors of all fields there. Within the step, each field follows Hermite's cubic.
struct PassSwitches {
  TilesView tiles;
  const double* uniforms;
  Switches switches;
  int fields;
  double step;
  /// Zero on fixed rows.
  const double* inverse_capacity;
  const double* start;
  const double* start_rate;
  double* end;
  double* end_rate;
  double* error;

  SURFHEAT_HOST_DEVICE void operator()(Index place) const {
    bool passes = false;
    for (int i = 0; i < switches.count; ++i) {
      const Path path = path_of(switches.fields[i], place, switches.levels[i]);
      passes |= path.passes(0, 1) || path.passes(0, path.turn());
    }
    if (passes) {
      correct(place);
    }
  }

 private:
  /// Times are shares of the step.
  struct Path {
    double first;
    double last;
    double first_slope;
    double last_slope;

    SURFHEAT_HOST_DEVICE double at(double time) const {
      const double rest = 1 - time;
      const double rise = last - first;
      return rest * first + time * last +
             time * rest * (rest * (first_slope - rise) - time * (last_slope - rise));
    }
    /// About where it turns back, or else the end.
    SURFHEAT_HOST_DEVICE double turn() const {
      return first_slope * last_slope < 0 ? first_slope / (first_slope - last_slope) : 1;
    }
    /// Reaching zero counts, and so does leaving it.
    SURFHEAT_HOST_DEVICE bool passes(double from, double to) const {
      const double before = at(from);
      const double after = at(to);
      return (before < 0) != (after < 0) || (before > 0) != (after > 0);
    }
    SURFHEAT_HOST_DEVICE double crossing(double from, double to) const {
      for (int halving = 0; halving < 24; ++halving) {
        const double middle = (from + to) / 2;
        (passes(from, middle) ? to : from) = middle;
      }
      return to;
    }
  };

  SURFHEAT_HOST_DEVICE bool is_gate(int field) const {
    return (switches.gates >> static_cast<unsigned>(field) & 1U) != 0;
  }

  SURFHEAT_HOST_DEVICE Index row_of(int field, Index place) const {
    return field * tiles.field_stride + place;
  }

  SURFHEAT_HOST_DEVICE Path path_of(int field, Index place, double level = 0) const {
    const Index row = row_of(field, place);
    return {start[row] - level, end[row] - level, step * start_rate[row], step * end_rate[row]};
  }

  SURFHEAT_HOST_DEVICE void find_values(Index place, double time, ByField& values) const {
    for (int field = 0; field < fields; ++field) {
      values.of[field] = path_of(field, place).at(time);
    }
  }

  SURFHEAT_OUT_OF_LINE SURFHEAT_HOST_DEVICE double load(int field, Index place,
                                                        const ByField& values,
                                                        const ByField& held) const {
    const Index row = row_of(field, place);
    const double own = values.of[field];
    double sum = 0;
    if (inverse_capacity[row] > 0) {
      for_each_load(tiles, uniforms, row, own, {values.of, 1, held.of}, [&](const RowLoad& each) {
        sum +=
            each.weight * program::evaluate(each.term.value, each.inputs, own) * each.drive.value;
      });
    }
    return sum;
  }

  /// Returns how many there are. They are in order, and the step's end follows them.
  SURFHEAT_HOST_DEVICE int find_crossings(Index place, double* times) const {
    int count = 0;
    for (int i = 0; i < switches.count; ++i) {
      const Path path = path_of(switches.fields[i], place, switches.levels[i]);
      const double ends[] = {0, path.turn(), 1};
      for (int part = 0; part < 2; ++part) {
        if (path.passes(ends[part], ends[part + 1])) {
          const double time = path.crossing(ends[part], ends[part + 1]);
          int at = count++;
          for (; at > 0 && times[at - 1] > time; --at) {
            times[at] = times[at - 1];
          }
          times[at] = time;
        }
      }
    }
    times[count] = 1;
    return count;
  }

  /// Adds what the branches between those times bring beyond the held ones, by Simpson's rule. Its
  /// distance from the midpoint rule counts as error.
  SURFHEAT_HOST_DEVICE void add_stretch(Index place, double from, double to, const ByField& first,
                                        ByField& corrected) const {
    ByField middle;
    ByField values;
    find_values(place, (from + to) / 2, middle);
    for (int node = 0; node < 3; ++node) {
      find_values(place, from + (to - from) * node / 2, values);
      for (int field = 0; field < fields; ++field) {
        if (is_gate(field)) {
          const double gain =
              step * (to - from) / 6 *
              (load(field, place, values, middle) - load(field, place, values, first));
          corrected.of[field] += node == 1 ? 4 * gain : gain;
          error[row_of(field, place)] += node == 1 ? -2 * gain : gain;
        }
      }
    }
  }

  SURFHEAT_OUT_OF_LINE SURFHEAT_HOST_DEVICE void correct(Index place) const {
    double times[2 * Switches::most + 1];
    const int count = find_crossings(place, times);
    ByField first;
    ByField last;
    find_values(place, 0, first);
    find_values(place, 1, last);
    ByField corrected = last;
    for (int i = 0; i < count; ++i) {
      add_stretch(place, times[i], times[i + 1], first, corrected);
    }
    for (int field = 0; field < fields; ++field) {
      const Index row = row_of(field, place);
      const double now = load(field, place, corrected, corrected);
      const double before = load(field, place, last, last);
      // What the correction itself would have done to the rates is missing from the step.
      error[row] -= step * (1 - times[0]) / 2 * (now - before);
      end_rate[row] += now - (is_gate(field) ? load(field, place, last, first) : before);
      end[row] = corrected.of[field];
    }
  }
};

}  // namespace surfheat::kinetics
