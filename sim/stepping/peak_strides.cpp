#include "sim/stepping/peak_strides.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/state_archive.hpp"
#include "sim/stepping/peak_tracker.hpp"

namespace surfheat {
namespace {

class PeakStrides final : public Integrator {
 public:
  PeakStrides(std::unique_ptr<Integrator> inner, HeatEquation& equation,
              const StepSettings& settings, WorkCounts& counts, double fixed_step)
      : inner_(std::move(inner)),
        equation_(equation),
        peaks_(*settings.peaks),
        counts_(counts),
        pause_(settings.pause),
        fixed_step_(fixed_step),
        stride_(std::sqrt(settings.tolerance) * settings.end_time) {}

  Method method() const override { return inner_->method(); }

  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override {
    if (now_ == interval.last_breakpoint) {
      foresee_transient();
    }
    while (now_ < interval.to) {
      Interval stride = interval;
      stride.from = now_;
      stride.to = end_of_stride(now_, interval);
      if (try_stride(field, stride, progress)) {
        now_ = stride.to;
      }
      if (now_ > interval.from && now_ < interval.to) {
        pause_();
      }
      progress(now_);
    }
  }

  void serialize(StateArchive& archive) override {
    archive.number("strides.time", now_);
    archive.number("strides.stride", stride_);
  }

 private:
  /// Saves the long strides that a rough field would only reject.
  void foresee_transient() {
    const double rate = equation_.backend().statistics(peaks_.start_rate()).magnitude();
    if (rate > 0 && equation_.span() > 0) {
      stride_ = std::min(stride_, 0.1 * equation_.span() / rate);
    }
  }

  double end_of_stride(double now, const Interval& interval) const {
    const double remaining = interval.to - now;
    if (fixed_step_ == 0) {
      const double strides = steps_within(remaining, std::max(stride_, 1e-13 * now));
      return strides == 1 ? interval.to : now + remaining / strides;
    }
    // Counted from the interval's start, so that rounding does not add up to one more step.
    const double steps = std::round((now - interval.from) / fixed_step_) +
                         std::max(1.0, std::floor(stride_ / fixed_step_));
    return steps < steps_within(interval.to - interval.from, fixed_step_)
               ? interval.from + steps * fixed_step_
               : interval.to;
  }

  /// Returns whether the stride was accepted, and sets the next one's length.
  bool try_stride(Field& field, const Interval& stride, const ProgressCallback& progress) {
    const EnergyFlow energy_before = equation_.energy();
    const std::int64_t steps_before = counts_.steps;
    inner_->advance(field, stride, progress);

    Field& rate = equation_.scratch();
    equation_.rate(stride.to, field, rate);
    const double excess = peaks_.excess(stride.to, field, rate, equation_.span());
    if (!std::isfinite(excess)) {
      fail_on_infinite_rate(stride.to);
    }
    const double length = stride.to - stride.from;
    // The estimate goes as h^3. A short stride before a frame does not hold back the next ones.
    const double factor = excess > 0 ? 0.85 / std::cbrt(excess) : HUGE_VAL;
    const double planned = std::max(length, stride_);
    stride_ = std::clamp(factor * length, factor >= 1 ? planned : 0.01 * length, 4 * planned);

    if (length <= fixed_step_ * (1 + 1e-6)) {
      peaks_.record_straight(stride.to, field, rate);  // As Euler's step itself goes.
    } else if (excess <= 1) {
      peaks_.record(stride.to, field, rate);
    } else {
      equation_.backend().combine({{1, peaks_.start()}}, field);
      equation_.restore_energy(energy_before);
      counts_.rejected_steps += std::exchange(counts_.steps, steps_before) - steps_before;
      return false;
    }
    return true;
  }

  std::unique_ptr<Integrator> inner_;
  HeatEquation& equation_;
  PeakTracker& peaks_;
  WorkCounts& counts_;
  std::function<void()> pause_;
  double fixed_step_;
  double stride_;
  /// The time that the field is at.
  double now_ = 0;
};

}  // namespace

std::unique_ptr<Integrator> in_peak_strides(std::unique_ptr<Integrator> inner,
                                            HeatEquation& equation, const StepSettings& settings,
                                            WorkCounts& counts, double fixed_step) {
  if (settings.peaks == nullptr) {
    return inner;
  }
  return std::make_unique<PeakStrides>(std::move(inner), equation, settings, counts, fixed_step);
}

StepSettings within_strides(StepSettings settings) {
  if (settings.peaks != nullptr) {
    settings.pause = [] {};
  }
  return settings;
}

// The mode that matters most decays at 3 / age, and its cubic term is 0.22 (h / age)^3.
double likely_stride(double age, double tolerance) {
  return age * std::cbrt(100 * tolerance);
}

}  // namespace surfheat
