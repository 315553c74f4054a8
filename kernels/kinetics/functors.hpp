#pragma once

#include "kernels/kinetics/kinetics.hpp"
#include "kernels/kinetics/row_loads.hpp"
#include "kernels/sliced_view.hpp"

/// The work of Kinetics, row by row or place by place, written once for both processors.
namespace surfheat::kinetics {

/// Sets a row of K. Entry (row, field) lies at `field * rows + row`.
struct Linearise {
  TilesView tiles;
  const double* uniforms;
  const double* values;
  int fields;
  double* slopes;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const auto slope = [&](int field) -> double& {
      return slopes[static_cast<std::size_t>(field) * fields * tiles.field_stride + row];
    };
    for (int field = 0; field < fields; ++field) {
      slope(field) = 0;
    }
    const double own = values[row];
    const OtherFields others = fields_at(values, tiles.field_stride, row);
    for_each_load(tiles, uniforms, row, own, others, [&](const RowLoad& load) {
      const TermView& term = load.term;
      const ProgramInputs& inputs = load.inputs;
      const program::Dual drive = load.drive;
      const auto add = [&](int field, double amount) {
        slope(field) += std::fabs(amount) < HUGE_VAL ? load.weight * amount : 0;
      };
      if (term.value.uses_temperature || drive.slope != 0) {
        const program::Dual value = program::differentiate(term.value, inputs, own, no_index);
        add(row / tiles.field_stride, value.slope * drive.value + value.value * drive.slope);
      }
      for (int field = 0; field < fields; ++field) {
        if ((term.value.fields_read >> static_cast<unsigned>(field) & 1U) != 0) {
          add(field, program::differentiate(term.value, inputs, own, field).slope * drive.value);
        }
      }
    });
  }
};

/// The system, as all its steps see it.
struct System {
  const double* slopes;
  double slope_factor;
  /// By row, on top of `shift`.
  const double* extra_shift;
  double shift;
  ByField weights;
  SlicedView<double> conductances;
  /// Zero on fixed rows.
  const double* inverse_capacity;
  int fields;
  Index stride;

  /// Of shift - K, between the weighted fields.
  SURFHEAT_HOST_DEVICE double entry(int field, int other, Index place) const {
    const Index row = field * stride + place;
    const double slope =
        slope_factor * slopes[static_cast<std::size_t>(other) * fields * stride + row];
    return field == other ? shift + extra_shift[row] - slope
                          : -slope * (weights.of[field] / weights.of[other]);
  }

  /// The sum of conductance * `term(neighbour)`, over the capacity.
  template <class Term>
  SURFHEAT_HOST_DEVICE double over_neighbours(Index row, const Term& term) const {
    double sum = 0;
    for (Index at = conductances.first(row); at < conductances.last(row); at += slice_rows) {
      sum += conductances.values[at] * term(conductances.columns[at]);
    }
    return sum * inverse_capacity[row];
  }
};

/// The small system of one place, factorised with partial pivoting. A fixed row's solution is 0.
class LocalSystem {
 public:
  SURFHEAT_HOST_DEVICE LocalSystem(const System& system, Index place, bool with_conduction)
      : size_(system.fields) {
    for (int i = 0; i < size_; ++i) {
      const Index row = i * system.stride + place;
      is_free_[i] = system.inverse_capacity[row] != 0;
      for (int j = 0; j < size_; ++j) {
        at(i, j) = is_free_[i] ? system.entry(i, j, place) : (i == j ? 1 : 0);
      }
      if (with_conduction && is_free_[i]) {
        at(i, i) += system.over_neighbours(row, [](Index /*neighbour*/) { return 1.0; });
      }
    }
    for (int k = 0; k < size_; ++k) {
      eliminate(k);
    }
  }

  /// `right(field)` is the right side.
  template <class Right>
  SURFHEAT_HOST_DEVICE void solve(const Right& right, double* x) {
    for (int i = 0; i < size_; ++i) {
      x[i] = is_free_[i] ? right(i) : 0;
    }
    for (int k = 0; k < size_; ++k) {
      swap(x[k], x[pivots_[k]]);
      for (int i = k + 1; i < size_; ++i) {
        x[i] -= at(i, k) * x[k];
      }
    }
    for (int i = size_; i-- > 0;) {
      for (int j = i + 1; j < size_; ++j) {
        x[i] -= at(i, j) * x[j];
      }
      x[i] /= at(i, i);
    }
    for (int i = 0; i < size_; ++i) {
      x[i] = is_free_[i] ? x[i] : 0;
    }
  }

 private:
  SURFHEAT_HOST_DEVICE double& at(int i, int j) { return entries_[i * size_ + j]; }
  SURFHEAT_HOST_DEVICE static void swap(double& a, double& b) {
    const double old = a;
    a = b;
    b = old;
  }

  SURFHEAT_HOST_DEVICE void eliminate(int k) {
    pivots_[k] = k;
    for (int i = k + 1; i < size_; ++i) {
      pivots_[k] = std::fabs(at(i, k)) > std::fabs(at(pivots_[k], k)) ? i : pivots_[k];
    }
    for (int j = k; j < size_; ++j) {
      swap(at(k, j), at(pivots_[k], j));
    }
    for (int i = k + 1; i < size_; ++i) {
      at(i, k) /= at(k, k);
      for (int j = k + 1; j < size_ && at(i, k) != 0; ++j) {
        at(i, j) -= at(i, k) * at(k, j);
      }
    }
  }

  int size_;
  double entries_[most_fields * most_fields];
  int pivots_[most_fields];
  bool is_free_[most_fields];
};

/// As for Kinetics::begin, at a place.
struct FindLoss {
  System system;
  double* loss;

  SURFHEAT_HOST_DEVICE void operator()(Index place) const {
    LocalSystem local(system, place, false);
    for (int field = 0; field < system.fields; ++field) {
      double response[most_fields];
      local.solve([&](int i) { return i == field ? 1.0 : 0.0; }, response);
      const Index row = field * system.stride + place;
      // Growth is left out, so that the systems stay positive definite.
      const double found = response[field] > 0 ? 1 / response[field] - system.shift : 0;
      loss[row] = std::fmax(found, system.extra_shift[row]);
    }
  }
};

struct Residual {
  System system;
  const double* b;
  const double* x;
  double* result;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const Index place = row % system.stride;
    double sum = b != nullptr ? b[row] : 0;
    for (int other = 0; other < system.fields; ++other) {
      sum -= system.entry(row / system.stride, other, place) * x[other * system.stride + place];
    }
    result[row] = system.inverse_capacity[row] != 0
                      ? sum + system.over_neighbours(row, [&](Index i) { return x[i] - x[row]; })
                      : 0;
  }
};

/// For Kinetics::reduce, `relax` and `shift_evenly`, at a place.
struct SolveLocally {
  System system;
  bool with_conduction;
  /// The right side is `even` if this is null.
  const double* right;
  ByField even;
  /// If this is not null, the solution times shift + loss replaces `x`. Else it is added.
  const double* loss;
  double* x;

  SURFHEAT_HOST_DEVICE void operator()(Index place) const {
    const auto row_of = [&](int field) { return field * system.stride + place; };
    double found[most_fields];
    LocalSystem(system, place, with_conduction)
        .solve([&](int field) { return right != nullptr ? right[row_of(field)] : even.of[field]; },
               found);
    for (int field = 0; field < system.fields; ++field) {
      const Index row = row_of(field);
      x[row] = loss != nullptr ? (system.shift + loss[row]) * found[field] : x[row] + found[field];
    }
  }
};

}  // namespace surfheat::kinetics
