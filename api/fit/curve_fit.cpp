#include "api/fit/curve_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/fit/intervals.hpp"

namespace surfheat {
namespace {

using fitting::Numbers;

double root_mean_square(const Numbers& numbers) {
  return std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0) /
                   static_cast<double>(numbers.size()));
}

/// The range of its values, or failing that their size.
double span_of(const MeasuredCurve& curve) {
  const auto [least, greatest] = std::ranges::minmax(curve.values);
  return greatest > least ? greatest - least : least != 0 ? std::abs(least) : 1;
}

Numbers deviations(const Numbers& modelled, const MeasuredCurve& curve) {
  Numbers differences(modelled.size());
  std::ranges::transform(modelled, curve.values, differences.begin(), std::minus());
  return differences;
}

/// Each curve counts by the inverse of its noise: its sigma, or else its scatter about the fit.
class CurveFit {
 public:
  CurveFit(FitConfig& source, const Config& first, Trials& trials, Context& context)
      : source_(source),
        first_(first),
        parameters_(source.parameters()),
        curves_(first.problem.measured),
        solver_(first.solver),
        trials_(trials),
        context_(context) {
    for (const FreeParameter& each : parameters_) {
      // A region's outline moves by whole triangles, and the mesh changes with it.
      const double nudge = each.reach == FreeParameter::Reach::geometry ? 0.05 : 0.005;
      unknowns_.push_back({each.start, each.low, each.high, nudge});
      best_.values.push_back(each.start);
    }
    for (const MeasuredCurve& curve : curves_) {
      noise_.push_back(curve.sigma.value_or(0.02 * span_of(curve)));
    }
  }

  FitResult run(const FinalRun& final_run) {
    if (!trials_.curves(best_.values)) {
      throw BadInput(first_.file, "the fit cannot start from the values in [parameters]: " +
                                      trials_.last_failure());
    }
    // A scale that is far off would drag the others along, and it costs no simulation to find.
    minimize(true);
    say_step(best_.values);
    minimize_and_weigh();
    const bool is_refined = refine_while_cheap();
    Trials::Curves modelled = final_run(best_.values);
    if (!is_refined && shift_to(modelled) > harmless_shift * variance()) {
      refine();
      modelled = final_run(best_.values);
    }
    mesh_shift_ += shift_to(modelled);
    return conclude(modelled);
  }

 private:
  /// The square of half a standard error. The intervals are widened for it.
  static constexpr double harmless_shift = 0.25;

  Numbers residuals_of(const Trials::Curves& modelled) const {
    Numbers all;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      std::ranges::transform(deviations(modelled[i], curves_[i]), std::back_inserter(all),
                             [&](double deviation) { return deviation / noise_[i]; });
    }
    return all;
  }

  std::optional<Numbers> residuals(const Numbers& values) {
    const std::optional<Trials::Curves> modelled = trials_.curves(values);
    return modelled ? std::optional(residuals_of(*modelled)) : std::nullopt;
  }

  /// Over `variance()`, it is the square of how many standard errors the best values would move by,
  /// if their curves were these.
  double shift_to(const Trials::Curves& modelled) const {
    Numbers change = residuals_of(modelled);
    std::ranges::transform(change, best_.residuals, change.begin(), std::minus());
    return fitting::squares_that_count(best_, change);
  }

  Trials::Curves best_curves() {
    std::optional<Trials::Curves> modelled = trials_.curves(best_.values);
    if (!modelled) {
      throw std::runtime_error("the fit failed on a finer mesh: " + trials_.last_failure());
    }
    return std::move(*modelled);
  }

  /// Returns the shift that the finer mesh has brought.
  double refine() {
    context_.note("the fit goes on with a finer mesh, for these values and the data's noise");
    trials_.refine_for(best_.values);
    const double shift = shift_to(best_curves());
    minimize_and_weigh();
    return shift;
  }

  /// An error that is within solver.mesh_tolerance can still outweigh the noise of many values,
  /// since it does not average out. Returns whether it has refined.
  bool refine_while_cheap() {
    constexpr Index cheap_mesh = 4000;
    constexpr double least_tolerance = 1e-4;
    const bool is_users = first_.places.contains("solver.mesh_tolerance");
    bool is_refined = false;
    for (double tolerance = solver_.mesh_tolerance; first_.geometry.refine && !is_users &&
                                                    trials_.unknowns() < cheap_mesh &&
                                                    tolerance > least_tolerance;) {
      const double error = trials_.mesh_error(best_.values);
      if (std::pow(size_of(error), 2) <= harmless_shift * variance() || error < least_tolerance) {
        break;
      }
      tolerance =
          std::max(std::min(error / 3, is_refined ? tolerance / 2 : tolerance), least_tolerance);
      source_.set_mesh_tolerance(tolerance);
      is_refined = true;
      // A third of the error is left, at most, which is half of the change.
      mesh_shift_ = refine() / 4;
      if (mesh_shift_ <= harmless_shift * variance()) {
        break;
      }
    }
    return is_refined;
  }

  /// The norm of the residuals that are this share of each curve's span.
  double size_of(double share) const {
    double size = 0;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      size = std::hypot(
          size, std::sqrt(curves_[i].values.size()) * share * span_of(curves_[i]) / noise_[i]);
    }
    return size;
  }

  void minimize_and_weigh() {
    constexpr int most_rounds = 8;
    minimize(false);
    for (int round = 1; round < most_rounds && weigh_by_scatter(); ++round) {
      minimize(false);
    }
  }

  void minimize(bool holds_simulation) {
    fitting::LeastSquares problem{unknowns_, [&](const Numbers& at) { return residuals(at); }};
    for (std::size_t j = 0; j < unknowns_.size(); ++j) {
      fitting::Unknown& unknown = problem.unknowns[j];
      unknown.start = best_.values[j];
      if (holds_simulation && parameters_[j].reach != FreeParameter::Reach::comparison) {
        unknown.low = unknown.high = unknown.start;
      }
    }
    problem.resolution = size_of(solver_.tolerance);
    if (!holds_simulation) {
      problem.on_step = [&](const Numbers& values) { say_step(values); };
    }
    best_ = fitting::minimize(problem);
  }

  void say_step(const Numbers& values) {
    const Trials::Curves modelled = trials_.curves(values).value();
    Numbers all;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      std::ranges::copy(deviations(modelled[i], curves_[i]), std::back_inserter(all));
    }
    std::string text =
        fmt::format("run {}: misfit {:.5g} at", trials_.simulations(), root_mean_square(all));
    for (std::size_t j = 0; j < values.size(); ++j) {
      text += fmt::format("{} {} = {:.5g}", j > 0 ? "," : "", parameters_[j].name, values[j]);
    }
    context_.say(text);
  }

  /// Returns whether the weights have changed, which is only worth it if they were a tenth off.
  bool weigh_by_scatter() {
    const Trials::Curves modelled = best_curves();
    Numbers scatter = noise_;
    bool is_off = false;
    for (std::size_t i = 0; i < curves_.size() && curves_.size() > 1; ++i) {
      if (!curves_[i].sigma) {
        scatter[i] = std::max(root_mean_square(deviations(modelled[i], curves_[i])),
                              solver_.tolerance * span_of(curves_[i]));
        is_off = is_off || std::abs(scatter[i] / noise_[i] - 1) > 0.1;
      }
    }
    noise_ = is_off ? scatter : noise_;
    return is_off;
  }

  /// The factor on the variances, for residuals that are not independent: that of the mean of an
  /// autoregressive series.
  double widening(const Trials::Curves& modelled) {
    double factor = 1;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      const Numbers left = deviations(modelled[i], curves_[i]);
      const double correlation = fitting::serial_correlation(left);
      const double own =
          std::min((1 + correlation) / (1 - correlation), static_cast<double>(left.size()));
      factor = std::max(factor, own);
      if (correlation > 0.5 &&
          root_mean_square(left) > solver_.mesh_tolerance * span_of(curves_[i]) / 2) {
        context_.warn(fmt::format(
            "{}: the fit stays above or below the curve for long stretches, so the model may lack "
            "something, and its values may be wrong by more than their intervals. See the plot",
            curves_[i].key));
      }
    }
    return factor;
  }

  double variance() const {
    const auto count = static_cast<double>(best_.residuals.size());
    const double found = std::pow(root_mean_square(best_.residuals), 2) * count /
                         (count - static_cast<double>(unknowns_.size()));
    const bool has_sigma =
        std::ranges::any_of(curves_, [](const auto& curve) { return curve.sigma.has_value(); });
    return has_sigma ? std::max(found, 1.0) : found;
  }

  void warn_of(const FittedParameter& found, const FreeParameter& given) {
    if (!found.rival.empty()) {
      context_.warn(fmt::format(
          "fit.{0}: the curves cannot tell {0} from {1}: a change of one makes up for the other. "
          "Hold one of them, or add a curve that parts them",
          found.name, found.rival));
    } else if (found.low == given.low && found.high == given.high) {
      context_.warn(fmt::format(
          "fit.{0}: the curves do not tell {0}: near this value it has next to no effect on them",
          found.name));
    }
    if (found.is_on_bound) {
      context_.warn(
          fmt::format("fit.{0}: {0} ends on its {1} bound, {2:g}; the best may lie beyond",
                      found.name, found.value == given.low ? "lower" : "upper", found.value));
    }
  }

  FitResult conclude(const Trials::Curves& modelled) {
    FitResult result{.is_converged = best_.is_converged, .simulations = trials_.simulations()};
    // An interval reaches two standard errors, and so gains the mesh's shift in quadrature.
    const std::vector<fitting::Interval> intervals =
        fitting::intervals_of(unknowns_, best_, variance() * widening(modelled) + mesh_shift_ / 4);
    for (std::size_t j = 0; j < parameters_.size(); ++j) {
      const FreeParameter& given = parameters_[j];
      const auto& [low, high, rival] = intervals[j];
      const double value = best_.values[j];
      result.parameters.push_back({given.name, given.unit, value, low, high,
                                   value == given.low || value == given.high,
                                   rival ? parameters_[*rival].name : ""});
      warn_of(result.parameters.back(), given);
    }
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      const MeasuredCurve& curve = curves_[i];
      result.curves.push_back({curve.model ? curve.model->text() : curve.column, curve.times,
                               curve.values, modelled[i]});
    }
    if (!best_.is_converged) {
      const std::string& failure = trials_.last_failure();
      context_.warn(
          "the fit has not converged, so these are only the best values that it has tried. Start "
          "again from them, or from others" +
          (failure.empty() ? "" : ". A trial failed: " + failure));
    }
    return result;
  }

  FitConfig& source_;
  const Config& first_;
  const std::vector<FreeParameter>& parameters_;
  const std::vector<MeasuredCurve>& curves_;
  const SolverSettings& solver_;
  Trials& trials_;
  Context& context_;
  std::vector<fitting::Unknown> unknowns_;
  Numbers noise_;
  fitting::Minimum best_;
  /// As from `shift_to`: what the error of the mesh may still do.
  double mesh_shift_ = 0;
};

}  // namespace

FitResult fit_curves(FitConfig& source, const Config& first, Trials& trials,
                     const FinalRun& final_run, Context& context) {
  return CurveFit(source, first, trials, context).run(final_run);
}

}  // namespace surfheat
