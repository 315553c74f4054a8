#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "sim/smoothing/column_rows.hpp"
#include "sim/smoothing/diffusion.hpp"

namespace surfheat {
namespace {

/// Each solve is a backward Euler step over this share of the time. Near it, the series is
/// shortest.
constexpr double step_share = 0.06;

/// The step B = (I - step_share t A)^-1 has its spectrum in (0, 1] however stiff A is, and exp(t A)
/// is a smooth function of it. These are that function's coefficients, in X = 2 B - I, as in
/// chebyshev_series.hpp. They come from its values at Chebyshev's nodes.
std::vector<double> series_in_steps(double error) {
  constexpr int nodes = 128;
  std::vector<double> series(nodes / 2);
  for (int node = 0; node < nodes; ++node) {
    const double angle = std::numbers::pi * (node + 0.5) / nodes;
    const double damping = (1 + std::cos(angle)) / 2;
    const double value = std::exp((1 - 1 / damping) / step_share);
    for (int k = 0; k < count_of(series); ++k) {
      series[k] += 2 * value * std::cos(k * angle) / nodes;
    }
  }
  for (double dropped = 0; dropped + std::abs(series.back()) <= error / 2; series.pop_back()) {
    dropped += std::abs(series.back());
  }
  // The exact value at B = I keeps the heat.
  series[0] = 2 * (1 - std::reduce(series.begin() + 1, series.end()));
  return series;
}

PackedOperator without_edges_to(const std::vector<bool>& gaps, PackedOperator packed) {
  parallel_for(packed.rows(), [&](Index row) {
    packed.for_each_entry(row, [&](Index entry) {
      if (gaps[row] || gaps[packed.neighbours[entry]]) {
        packed.neighbours[entry] = row;
        packed.conductances[entry] = 0;
      }
    });
  });
  return packed;
}

class SolvedDiffusion final : public Diffusion {
 public:
  SolvedDiffusion(const PackedOperator& packed, double error, const Device& device)
      : packed_(packed),
        device_(device),

        goal_{.relative = error / 10},
        series_(series_in_steps(error)) {}

  int batch_columns(double /*time*/) override { return 1; }

  void apply(ColumnTable& batch, double time, const std::function<void()>& poll) override {
    // Even a strip 1e12 times as long as it is wide is at rest by then, and no solve overflows.
    const double at_rest = 1e13 * std::reduce(packed_.capacity.begin(), packed_.capacity.end());
    shift_ = 1 / (step_share * std::min(time, at_rest));
    Mirrored<double>& column = batch.values;
    std::vector<bool> gaps(column.size());
    // Only a column that has some comes to the host.
    const std::size_t searched = has_gaps(column.processor(), batch) ? column.size() : 0;
    for (std::size_t row = 0; row < searched; ++row) {
      gaps[row] = std::isnan(column[row]);
      column[row] = gaps[row] ? 0 : column[row];
    }
    load_for(gaps);
    column = sum_series(column, poll);
    for (std::size_t row = 0; row < searched; ++row) {
      column[row] = gaps[row] ? std::nan("") : column[row];
    }
  }

  std::string text() const override {
    return fmt::format("{} linear solves a column", series_.size() - 1);
  }

 private:
  void load_for(const std::vector<bool>& gaps) {
    if (gaps != gaps_) {
      solver_.reset();
      backend_ =
          device_.load(without_edges_to(gaps, packed_), Precision::float64, StepKernel::plain);
      solver_ = backend_->make_solver();
      gaps_ = gaps;
    }
  }

  /// Clenshaw's sum: b_k = c_k u + 2 X b_(k+1) - b_(k+2).
  Mirrored<double> sum_series(const Mirrored<double>& column, const std::function<void()>& poll) {
    Field start = backend_->make_field();
    Field current = backend_->make_field();
    Field previous = backend_->make_field();
    Field stepped = backend_->make_field();
    backend_->copy_in(column, start);
    backend_->combine({{series_.back(), start}}, current);
    for (std::size_t k = series_.size() - 1; k-- > 0;) {
      backend_->combine({{shift_, current}}, stepped);
      if (!solver_->solve(shift_, stepped, stepped, goal_).converged) {
        throw std::runtime_error("a linear solve of the smoothing did not converge");
      }
      const double weight = k == 0 ? 1 : 2;
      backend_->combine({{2 * weight, stepped},
                         {-weight, current},
                         {-1, previous},
                         {weight / 2 * series_[k], start}},
                        previous);
      std::swap(current, previous);
      poll();
    }
    return backend_->copy_out(current);
  }

  const PackedOperator& packed_;
  const Device& device_;
  double shift_ = 0;
  SolveTolerance goal_;
  std::vector<double> series_;
  /// The rows that `backend_` has cut off. Columns with the same gaps share it.
  std::vector<bool> gaps_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<LinearSolver> solver_;
};

}  // namespace

std::unique_ptr<Diffusion> solved_diffusion(const SmoothingOperator& spatial, Precision precision,
                                            const Device& device) {
  return std::make_unique<SolvedDiffusion>(spatial.packed, diffusion_error(precision), device);
}

}  // namespace surfheat
