#pragma once

#include "kernels/physics/tile_stage.hpp"

/// The conductances that vary, edge by edge, written once for both processors.
namespace surfheat::functors {

/// A LinkConductivity on a processor. Temperatures are less the scale's reference.
struct LinkConductivityView {
  ValueView value;
  /// One after another.
  const double* columns;
  std::size_t column_size;
  /// Its pieces are null if only its knots count.
  CurveView factor;

  SURFHEAT_HOST_DEVICE double mean(const double* uniforms, Index site, const OtherFields& fields,
                                   double reference, double low, double high) const {
    const auto at = [&](double rise) {
      return program::evaluate(
          value, {uniforms, columns != nullptr ? columns + site : nullptr, column_size, fields},
          reference + rise);
    };
    if (factor.pieces != nullptr) {
      return at(low) * factor.mean(low, high);
    }
    if (!value.uses_temperature || !(high - low > 1e-9 * std::fabs(reference + low))) {
      return at((low + high) / 2);
    }
    double sum = 0;
    double from = low;
    for (Index knot = factor.find(low); knot < factor.knot_count && factor.knots[knot] < high;
         ++knot) {
      sum += integrate(at, from, factor.knots[knot]);
      from = factor.knots[knot];
    }
    return (sum + integrate(at, from, high)) / (high - low);
  }

 private:
  /// Simpson's rule on panels that halve until their two halves agree with them, as at a jump.
  template <class Function>
  SURFHEAT_HOST_DEVICE static double integrate(const Function& at, double from, double to) {
    const double length = to - from;
    double sum = 0;
    double first = at(from);
    for (double done = 0, share = 1; done < 1;) {
      const auto at_quarter = [&](int i) { return at(from + length * (done + share * i / 4)); };
      const double middle = at_quarter(2);
      const double last = at_quarter(4);
      const double coarse = (first + 4 * middle + last) / 6;
      const double fine = (first + 4 * (at_quarter(1) + at_quarter(3)) + 2 * middle + last) / 12;
      if (share * std::fabs(fine - coarse) > 1e-9 * fine && fine > 0 && share > 1e-12) {
        share /= 2;
        continue;
      }
      sum += share * (fine + (fine - coarse) / 15);
      first = last;
      done += share;
      share = std::fmin(2 * share, 1 - done);
    }
    return length * sum;
  }
};

/// Takes one row that has links.
template <class Real>
struct ConductLinks {
  using Result = ValueFault;

  const LinkConductivityView* conductivities;
  const Index* rows;
  const Index* starts;
  const EdgeLink* links;
  const Index* neighbours;
  const double* capacity;
  StoredScale scale;
  TimeLevelView time_level;
  /// The field is their sum. The second may be null.
  const Real* start;
  const Real* change;
  /// As in PackedPhysics. With species, `change` is null.
  Index field_stride;
  /// By row. All but the first may be null. The last is by entry, and is added to.
  double* rate;
  double* stiffness;
  Real* conductances;

  SURFHEAT_HOST_DEVICE double field(Index row) const {
    return change != nullptr ? start[row] + change[row] : start[row];
  }

  SURFHEAT_HOST_DEVICE Result operator()(Index i) const {
    const Index row = rows[i];
    const double own = field(row);
    ValueFault fault;
    double inflow = 0;
    double coupling = 0;
    for (Index place = starts[i]; place < starts[i + 1]; ++place) {
      const EdgeLink link = links[place];
      const LinkConductivityView& conductivity = conductivities[link.conductivity];
      const auto mean_between = [&](double a, double b) {
        const auto with_fields_at = [&](Index end) {
          return conductivity.mean(time_level.uniforms, link.site,
                                   fields_at(start, field_stride, end), scale.reference,
                                   scale.unit * std::fmin(a, b), scale.unit * std::fmax(a, b));
        };
        return conductivity.value.fields_read != 0
                   ? (with_fields_at(row) + with_fields_at(neighbours[link.entry])) / 2
                   : with_fields_at(row);
      };
      const double other = field(neighbours[link.entry]);
      const double mean = mean_between(own, other);
      if (!conductivity.value.range.holds(mean)) {
        fault = {ValueFault::value, link.conductivity, mean, scale.temperature((own + other) / 2),
                 time_level.time};
      }
      inflow += link.weight * mean * (other - own);
      if (stiffness != nullptr) {
        coupling += std::fabs(link.weight) * std::fmax(mean, mean_between(own, own));
      }
      if (conductances != nullptr) {
        conductances[link.entry] += static_cast<Real>(link.weight * mean);
      }
    }
    rate[row] = inflow / capacity[row];
    if (stiffness != nullptr) {
      stiffness[row] = 2 * coupling / capacity[row];  // Gershgorin's bound.
    }
    return fault;
  }

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return ValueFault::first_of(a, b);
  }
};

/// Sets a row's conductances to those that carry the flow of the potentials, given the field. An
/// edge's two entries get the same number, so the matrix stays symmetric to the bit.
template <class Real>
struct RefreshConductances {
  TilesView tiles;
  const double* uniforms;
  const Index* slice_starts;
  const Index* neighbours;
  const Real* unit_conductances;
  const Real* field;
  Real* conductances;

  SURFHEAT_HOST_DEVICE const TileEntry* conductivity_of(Index row) const {
    const TileHeader header = tiles.headers[row / tile_rows];
    for (Index i = header.end_of_loads; i < header.end_entry; ++i) {
      const TileEntry& entry = tiles.entries[i];
      if (entry.law == Law::conduction &&
          (entry.even_weight > 0 ||
           tiles.numbers[std::size_t{tile_rows} * entry.numbers + row % tile_rows] > 0)) {
        return &entry;
      }
    }
    return nullptr;
  }

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const TileEntry* term = conductivity_of(row);
    const ValueView* value = term != nullptr ? &tiles.terms[term->term].value : nullptr;
    const double factor = term != nullptr ? uniforms[term->value_slot] : 1;
    const double own = tiles.scale.unit * field[row];
    const Index end = slice_starts[row / slice_rows + 1] * slice_rows;
    for (Index entry = slice_starts[row / slice_rows] * slice_rows + row % slice_rows; entry < end;
         entry += slice_rows) {
      double conductivity = factor;
      if (value != nullptr && unit_conductances[entry] != 0) {
        const double other = tiles.scale.unit * field[neighbours[entry]];
        // What the solver's error takes out of the conductivity's range conducts nothing.
        conductivity = std::fmax(
            factor * value->curve.mean(std::fmin(own, other), std::fmax(own, other)), 0.0);
      }
      conductances[entry] = static_cast<Real>(conductivity * unit_conductances[entry]);
    }
  }
};

}  // namespace surfheat::functors
