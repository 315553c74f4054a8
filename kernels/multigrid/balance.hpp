#pragma once

#include <vector>

#include "core/host_device.hpp"
#include "kernels/multigrid/device_arrays.hpp"
#include "kernels/multigrid/parts.hpp"

namespace surfheat::multigrid {

/// Sums over some free rows. Conduction among a part's free rows cancels in both.
struct Imbalance {
  double residual = 0;
  double sink = 0;  ///< of the matrix's entries
};

struct SumRows {
  const Index* starts;
  const Index* members;
  const double* residuals;
  const double* row_sums;
  Imbalance* sums;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    Imbalance sum;
    for (Index k = starts[i]; k < starts[i + 1]; ++k) {
      sum = {sum.residual + residuals[members[k]], sum.sink + row_sums[members[k]]};
    }
    sums[i] = sum;
  }
};

struct SumSums {
  const Index* starts;
  const Imbalance* items;
  Imbalance* sums;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    Imbalance sum;
    for (Index k = starts[i]; k < starts[i + 1]; ++k) {
      sum = {sum.residual + items[k].residual, sum.sink + items[k].sink};
    }
    sums[i] = sum;
  }
};

template <class Real>
struct AddConstants {
  const Index* part_of_row;
  const Imbalance* parts;
  const double* x;
  double scale;
  Real* result;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    if (part_of_row[row] == no_index) {
      result[row] = 0;
      return;
    }
    const Imbalance part = parts[part_of_row[row]];
    const double constant = part.sink > 0 ? part.residual / part.sink : 0;
    result[row] = static_cast<Real>(scale * (x[row] + constant));
  }
};

/// The Galerkin correction along each part's constant, after which its residuals sum to zero.
template <class Executor, class Real>
class Balance {
  using State = DeviceState<Executor, Real>;
  using Indices = ArrayOn<Executor, Index>;

 public:
  Balance(const State& state, const Parts& parts)
      : state_(state),
        part_of_row_(stored_as<Indices>(parts.of_row)),
        members_(stored_as<Indices>(parts.members)) {
    for (const std::vector<Index>& starts : parts.round_starts) {
      rounds_.emplace_back(starts);
    }
  }

  /// result = scale * (x + the constants). `residuals` may leave out conduction between free rows.
  void correct(const double* residuals, const double* row_sums, const double* x, double scale,
               Real* result) {
    const Executor& executor = state_.executor;
    Round& first = rounds_.front();
    executor.for_each(first.count, SumRows{first.starts.data(), members_.data(), residuals,
                                           row_sums, first.sums.data()});
    for (std::size_t i = 1; i < rounds_.size(); ++i) {
      Round& round = rounds_[i];
      executor.for_each(
          round.count, SumSums{round.starts.data(), rounds_[i - 1].sums.data(), round.sums.data()});
    }
    executor.for_each(
        state_.rows,
        AddConstants<Real>{part_of_row_.data(), rounds_.back().sums.data(), x, scale, result});
  }

 private:
  struct Round {
    explicit Round(const std::vector<Index>& host_starts)
        : count(count_of(host_starts) - 1), starts(stored_as<Indices>(host_starts)), sums(count) {}

    Index count;
    Indices starts;
    ArrayOn<Executor, Imbalance> sums;
  };

  const State& state_;
  Indices part_of_row_;
  Indices members_;
  std::vector<Round> rounds_;
};

}  // namespace surfheat::multigrid
