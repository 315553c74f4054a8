#include "bench/jobs/best_steps.hpp"

#include <algorithm>
#include <functional>
#include <optional>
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

/// By Richardson's extrapolation of RKC2, from two runs that are themselves within the tolerance.
/// Returns about the steps that meet that.
int find_exact_frames(const ScriptedJob& job, const std::function<FixedSteps(int)>& rkc2,
                      FixedStepper& stepper, ExactFrames& exact) {
  constexpr int most_steps = 1 << 20;
  int count = 16;
  for (Frames coarse = stepper.run(rkc2(count)); count < most_steps; coarse = exact.frames) {
    exact.frames = stepper.run(rkc2(count *= 2));
    Extremes range = extremes_over(job.start.size(), [&](std::size_t i) { return job.start[i]; });
    for (int frame = 0; frame < job_frames; ++frame) {
      const std::vector<double>& field = exact.frames[frame];
      const Extremes own = extremes_over(field.size(), [&](std::size_t i) { return field[i]; });
      range.include(own.lowest);
      range.include(own.highest);
      exact.spans[frame] = range.highest - range.lowest;
    }
    if (const double gap = exact.error_of(coarse); gap < job_tolerance / 2) {
      for (int frame = 0; frame < job_frames; ++frame) {
        std::ranges::transform(exact.frames[frame], coarse[frame], exact.frames[frame].begin(),
                               [](double fine, double other) { return fine + (fine - other) / 3; });
      }
      return whole_frames(count * std::sqrt(gap / 3 / job_tolerance));
    }
  }
  throw std::runtime_error("the baseline does not converge");
}

}  // namespace

double ExactFrames::error_of(const Frames& other) const {
  double largest = 0;
  for (int frame = 0; frame < job_frames; ++frame) {
    const auto gap_at = [&](std::size_t i) {
      const double gap = std::abs(other[frame].at(i) - frames[frame][i]) / spans[frame];
      return std::isnan(gap) ? HUGE_VAL : gap;
    };
    largest = parallel_reduce(frames[frame].size(), largest, gap_at,
                              [](double a, double b) { return std::max(a, b); });
  }
  return largest;
}

BestSteps find_best_steps(const ScriptedJob& job, double end, double stiffness,
                          FixedStepper& stepper) {
  // The loads' own decay rates are under 1/s.
  const double fastest = stiffness * fastest_decay(job.matrix) + 1;
  const auto rkc2 = [&](int count) {
    return FixedSteps{rkc2_stages(end / count * fastest), count, end / count};
  };
  const auto heun = [&](int count) {
    return FixedSteps{{{0, 1, 0, 1, 0, 0}, {0.5, 0.5, 0, 0.5, 0, 1}}, count, end / count};
  };
  const auto work = [](const FixedSteps& steps) {
    return static_cast<double>(steps.stages.size()) * steps.count;
  };

  BestSteps best;
  const int guess = find_exact_frames(job, rkc2, stepper, best.exact);
  // Whether they meet the tolerance. Those that cannot beat the best are taken to, without a run.
  const auto meets = [&](const std::string& method, const FixedSteps& steps) {
    if (!best.method.empty() && work(steps) >= work(best.steps)) {
      return true;
    }
    const double error = best.exact.error_of(stepper.run(steps));
    if (error <= job_tolerance) {
      best.method = method;
      best.steps = steps;
      best.error = error;
    }
    return error <= job_tolerance;
  };
  const auto search = [&](const std::string& method, const auto& steps_of, int first, int fewest) {
    int high = std::max(first, fewest);
    int low = high;
    while (!meets(method, steps_of(high))) {
      low = std::exchange(high, whole_frames(1.2 * high));
    }
    while (low == high && low > fewest) {
      low = std::max(fewest, std::min(low - job_frames, whole_frames(0.85 * low)));
      high = meets(method, steps_of(low)) ? low : high;
    }
    while (high - low > std::max<double>(job_frames, 0.03 * high)) {
      const int middle = whole_frames((low + high) / 2.0);
      (meets(method, steps_of(middle)) ? high : low) = middle;
    }
    return high;
  };
  const int count = search("RKC2", rkc2, guess, job_frames);
  // A few more steps may need a stage fewer in each.
  if (const auto fewer = static_cast<double>(rkc2(count).stages.size()) - 1; fewer >= 2) {
    meets("RKC2", rkc2(whole_frames(1 + end * fastest / 0.653 / (fewer * fewer - 1))));
  }
  const int stable = whole_frames(end * fastest / 2);
  search("Heun", heun, stable, stable);
  return best;
}

}  // namespace surfheat::bench
