#include "bench/jobs/best_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <random>
#include <stdexcept>

#include "core/parallel.hpp"
#include "sim/extremes.hpp"

namespace surfheat::bench {
namespace {

/// By power iteration, with 2% to spare.
double fastest_decay(const CsrMatrix& matrix) {
  constexpr int iterations = 200;
  const Index rows = count_of(matrix.row_starts) - 1;
  std::vector<double> field(rows);
  std::vector<double> next(rows);
  std::mt19937_64 random(3);
  std::ranges::generate(field, [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); });
  double size = 1;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    size = std::sqrt(parallel_sum(rows, [&](Index row) {
      next[row] = matrix.row_times(row, field.data()) / size;
      return next[row] * next[row];
    }));
    std::swap(field, next);
  }
  return 1.02 * size;
}

/// Sommeijer, Shampine and Verwer's, with the fewest stages for a step times decay rate of `reach`.
std::vector<FixedStage> rkc2_stages(double reach) {
  const int count = std::max(2, static_cast<int>(std::ceil(std::sqrt(1 + reach / 0.653))));
  // The Chebyshev polynomials and their first two derivatives, just past 1, which damps the method.
  const double x = 1 + 2.0 / 13 / count / count;
  std::vector<double> value{1, x};
  std::vector<double> slope{0, 1};
  std::vector<double> curve{0, 0};
  for (int j = 2; j <= count; ++j) {
    value.push_back(2 * x * value[j - 1] - value[j - 2]);
    slope.push_back(2 * x * slope[j - 1] - slope[j - 2] + 2 * value[j - 1]);
    curve.push_back(2 * x * curve[j - 1] - curve[j - 2] + 4 * slope[j - 1]);
  }
  const double scale = slope[count] / curve[count];
  const auto weight = [&](int j) {
    return curve[std::max(j, 2)] / std::pow(slope[std::max(j, 2)], 2);
  };

  std::vector<FixedStage> stages{{0, 1, 0, weight(1) * scale, 0, 0}};
  for (int j = 2; j <= count; ++j) {
    const double growth = 2 * weight(j) / weight(j - 1);
    // In the second stage, y_(j-2) is the start.
    const double of_earlier = j > 2 ? -weight(j) / weight(j - 2) : 0;
    stages.push_back({1 - growth * x - of_earlier, growth * x, of_earlier, growth * scale,
                      -growth * scale * (1 - weight(j - 1) * value[j - 1]),
                      scale * weight(j - 1) * slope[j - 1]});
  }
  return stages;
}

int whole_frames(double steps) {
  return job_frames * static_cast<int>(std::ceil(steps / job_frames));
}

constexpr int most_steps = 1 << 20;

struct FixedMethod {
  std::string name;
  int order;
  /// The fewest steps that are stable.
  int fewest;
  std::function<FixedSteps(int)> steps;
};

void find_spans(const ScriptedJob& job, ExactFrames& exact) {
  const std::size_t rows = job.rows();
  exact.spans = {};
  for (std::size_t first = 0; first < job.start.size(); first += rows) {
    Extremes range = extremes_over(rows, [&](std::size_t i) { return job.start[first + i]; });
    for (int frame = 0; frame < job_frames; ++frame) {
      const std::vector<double>& field = exact.frames[frame];
      const Extremes own = extremes_over(rows, [&](std::size_t i) { return field[first + i]; });
      range.include(own.lowest);
      range.include(own.highest);
      exact.spans[frame].push_back(range.highest - range.lowest);
    }
  }
}

/// By Richardson's extrapolation, from two runs that are themselves within the tolerance. Returns
/// about the steps that meet that.
int find_exact_frames(const ScriptedJob& job, const FixedMethod& method, FixedStepper& stepper,
                      ExactFrames& exact) {
  const double gap_per_error = (1 << method.order) - 1;
  int count = std::max(16, method.fewest);
  for (Frames coarse = stepper.run(method.steps(count)); count < most_steps;
       coarse = exact.frames) {
    exact.frames = stepper.run(method.steps(count *= 2));
    find_spans(job, exact);
    const double gap = exact.error_of(coarse);
    fmt::print(stderr, "    reference by {}, {} steps: changed by {:.2g}\n", method.name, count,
               gap);
    if (gap < job_tolerance / 2) {
      for (int frame = 0; frame < job_frames; ++frame) {
        std::ranges::transform(
            exact.frames[frame], coarse[frame], exact.frames[frame].begin(),
            [&](double fine, double other) { return fine + (fine - other) / gap_per_error; });
      }
      return whole_frames(count *
                          std::pow(gap / gap_per_error / job_tolerance, 1.0 / method.order));
    }
  }
  throw std::runtime_error("the baseline does not converge");
}

/// The fewest steps whose `error_with` is within the tolerance. That is NaN for more steps than are
/// of interest. Each trial aims at the tolerance by the method's order, since trials are costly.
int least_step_count(const FixedMethod& method, int first,
                     const std::function<double(int)>& error_with) {
  int low = method.fewest - job_frames;
  int high = most_steps;
  for (int count = std::max(first, method.fewest);;) {
    const double error = error_with(count);
    (error > job_tolerance ? low : high) = count;
    const int margin = std::max(job_frames, whole_frames(0.03 * count) - job_frames);
    if (high - low <= margin) {
      return high;
    }
    double aim = count * std::clamp(std::pow(error / job_tolerance, 1.0 / method.order), 0.5, 4.0);
    // A NaN, or the cliff at the edge of stability, says nothing of where to aim.
    if (std::isnan(aim) || (aim <= low && low >= method.fewest) || (aim >= high && error > 1)) {
      aim = (low + high) / 2.0;
    }
    aim = count == low ? std::max<double>(1.01 * aim, low + margin)
                       : std::min<double>(aim, high - margin);
    count =
        std::clamp(whole_frames(aim), low + job_frames, high - (aim >= high ? margin : job_frames));
  }
}

}  // namespace

double ExactFrames::error_of(const Frames& other) const {
  double largest = 0;
  for (int frame = 0; frame < job_frames; ++frame) {
    const std::size_t rows = frames[frame].size() / spans[frame].size();
    const auto gap_at = [&](std::size_t i) {
      const double gap = std::abs(other[frame].at(i) - frames[frame][i]) / spans[frame][i / rows];
      return std::isnan(gap) ? HUGE_VAL : gap;
    };
    largest = parallel_reduce(frames[frame].size(), largest, gap_at,
                              [](double a, double b) { return std::max(a, b); });
  }
  return largest;
}

BestSteps find_best_steps(const ScriptedJob& job, double end, double stiffness, double load_decay,
                          FixedStepper& stepper) {
  const double reach = end * (stiffness * fastest_decay(job.matrix) + load_decay);
  const auto with_stages = [end](const std::vector<FixedStage>& stages) {
    return [=](int count) { return FixedSteps{stages, count, end / count}; };
  };
  const FixedMethod rkc2{"RKC2", 2, job_frames, [&](int count) {
                           return FixedSteps{rkc2_stages(reach / count), count, end / count};
                         }};
  const FixedMethod heun{"Heun", 2, whole_frames(reach / 2),
                         with_stages({{0, 1, 0, 1, 0, 0}, {0.5, 0.5, 0, 0.5, 0, 1}})};
  // The classical method, with the middle rates taken from the stages that they made.
  const FixedMethod rk4{"RK4", 4, whole_frames(reach / 2.78),
                        with_stages({{0, 1, 0, 0.5, 0, 0},
                                     {1, 0, 0, 0.5, 0, 0.5},
                                     {1, 0, 0, 1, 0, 0.5},
                                     {0, 1.0 / 3, 2.0 / 3, 1.0 / 6, 1.0 / 6, 1}})};

  BestSteps result;
  const bool tries_rk4 = has_species(job.model);
  const int guess = find_exact_frames(job, tries_rk4 ? rk4 : rkc2, stepper, result.exact);
  MethodSteps best;
  // Steps that cannot beat the best get no run.
  const auto try_steps = [&](const FixedMethod& method, int count) -> double {
    MethodSteps trial{method.name, method.steps(count)};
    if (!best.method.empty() && trial.work() >= best.work()) {
      return NAN;
    }
    trial.error = result.exact.error_of(stepper.run(trial.steps));
    fmt::print(stderr, "    {}, {} steps, {} stages: error {:.2g}\n", method.name, count,
               trial.work(), trial.error);
    if (trial.error <= job_tolerance) {
      best = trial;
    }
    return trial.error;
  };
  const auto search = [&](const FixedMethod& method, int first) {
    return least_step_count(method, first, [&](int count) { return try_steps(method, count); });
  };
  const int count = search(rkc2, guess);
  // A few more steps may need a stage fewer in each.
  if (const auto fewer = static_cast<double>(rkc2.steps(count).stages.size()) - 1; fewer >= 2) {
    try_steps(rkc2, whole_frames(1 + reach / 0.653 / (fewer * fewer - 1)));
  }
  search(heun, heun.fewest);
  if (best.method.empty()) {
    throw std::runtime_error("the baseline does not meet the tolerance");
  }
  result.methods.push_back(best);
  if (tries_rk4) {
    search(rk4, guess);
    if (best.method == rk4.name) {
      result.methods.push_back(best);
    }
  }
  return result;
}

}  // namespace surfheat::bench
