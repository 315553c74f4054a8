#pragma once

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/jobs/models.hpp"
#include "bench/stage_loop.hpp"

/// The baseline of the jobs: equal steps of Heun's method, RKC2 or RK4, each stage a sparse product
/// and one fused kernel. It shares no code with surfheat's steps.
namespace surfheat::bench {

inline constexpr int job_frames = 4;

/// With y_0 the step's start and f_j the rate at y_j, it makes
/// y_j = of_start y_0 + of_last y_(j-1) + of_earlier y_(j-2) + h (of_rate f_(j-1) + of_start_rate
/// f_0).
struct FixedStage {
  double of_start;
  double of_last;
  double of_earlier;
  double of_rate;
  double of_start_rate;
  /// Of y_(j-1), as a share of the step.
  double time;
};

struct FixedSteps {
  std::vector<FixedStage> stages;
  /// A multiple of `job_frames`.
  int count;
  double length;
};

struct ScriptedJob {
  int rows() const { return count_of(matrix.row_starts) - 1; }

  Model model;
  /// The rate from conduction is this times the field, or times its potential.
  CsrMatrix matrix;
  std::vector<double> places;
  /// Of each field in turn.
  std::vector<double> start;
};

using Frames = std::array<std::vector<double>, job_frames>;

/// One stage of one row. It reads no field whose coefficient is zero.
template <class Physics>
struct FusedStage {
  FixedStage stage;
  double time;
  double step;
  int rows;
  const double* places;
  const double* product;
  const double* start;
  const double* last;
  const double* earlier;
  /// Set in the first stage of a step, if a later one reads it.
  double* start_rate;
  bool sets_start_rate;
  double* next;
  double* potential;

  SURFHEAT_HOST_DEVICE void operator()(int row) const {
    double u[Physics::fields];
    double rate[Physics::fields];
    for (int field = 0; field < Physics::fields; ++field) {
      u[field] = last[field * rows + row];
      rate[field] = field < Physics::mobile_fields ? product[field * rows + row] : 0;
    }
    Physics::add_loads(u, rate, time, places, row, rows);
    double value[Physics::fields];
    for (int field = 0, i = row; field < Physics::fields; ++field, i += rows) {
      value[field] = stage.of_last * u[field] + step * stage.of_rate * rate[field];
      value[field] += stage.of_start != 0 ? stage.of_start * start[i] : 0;
      value[field] += stage.of_earlier != 0 ? stage.of_earlier * earlier[i] : 0;
      value[field] += stage.of_start_rate != 0 ? step * stage.of_start_rate * start_rate[i] : 0;
    }
    // Only now, since a load could not pass a store to a list that may be the same.
    for (int field = 0, i = row; field < Physics::fields; ++field, i += rows) {
      if (sets_start_rate) {
        start_rate[i] = rate[field];
      }
      next[i] = value[field];
    }
    if constexpr (Physics::has_potential) {
      potential[row] = Physics::potential(value[0]);
    }
  }
};

/// The lists that the steps work on, in one processor's memory.
struct StepLists {
  int rows;
  const double* places;
  const double* first_field;
  const double* product;
  std::array<double*, 3> fields;
  double* start_rate;
  double* potential;
  std::array<double*, job_frames> frames;
};

/// Takes all steps through `processor`'s `for_each(count, functor)`, `multiply(field)`, which sets
/// the product of each field that diffuses, and `copy(from, to, count)`.
template <class Physics, class Processor>
void take_fixed_steps(const FixedSteps& steps, StepLists lists, Processor& processor) {
  auto [start, last, earlier] = lists.fields;
  // A stage that only copies, and finds the potential.
  processor.for_each(lists.rows, FusedStage<Physics>{{0, 1, 0, 0, 0, 0},
                                                     0,
                                                     0,
                                                     lists.rows,
                                                     lists.places,
                                                     lists.first_field,
                                                     nullptr,
                                                     lists.first_field,
                                                     nullptr,
                                                     nullptr,
                                                     false,
                                                     start,
                                                     lists.potential});
  for (int step = 0; step < steps.count; ++step) {
    for (std::size_t j = 0; j < steps.stages.size(); ++j) {
      const FixedStage& stage = steps.stages[j];
      double* current = j == 0 ? start : last;
      processor.multiply(Physics::has_potential ? lists.potential : current);
      processor.for_each(
          lists.rows,
          FusedStage<Physics>{stage, (step + stage.time) * steps.length, steps.length, lists.rows,
                              lists.places, lists.product, start, current, earlier,
                              lists.start_rate, j == 0 && steps.stages.back().of_start_rate != 0,
                              earlier, lists.potential});
      std::swap(last, earlier);
    }
    std::swap(start, last);
    if ((step + 1) * job_frames % steps.count == 0) {
      processor.copy(Physics::steps_enthalpy ? lists.potential : start,
                     lists.frames[(step + 1) * job_frames / steps.count - 1],
                     Physics::fields * lists.rows);
    }
  }
}

class FixedStepper {
 public:
  /// Each way to multiply, with its seconds.
  using Ways = std::vector<std::pair<std::string, double>>;

  virtual ~FixedStepper() = default;

  virtual Frames run(const FixedSteps& steps) = 0;
  /// For each way to multiply, the median of a few runs, with all that can be prepared left out.
  virtual Ways seconds_for(const FixedSteps& steps) = 0;
};

/// On all threads. `job` must outlive it.
std::unique_ptr<FixedStepper> cpu_stepper(const ScriptedJob& job);
/// cuSPARSE's product, and a CUDA graph. With a potential or two fields to multiply, a plain CSR
/// kernel is timed too.
std::unique_ptr<FixedStepper> cuda_stepper(const ScriptedJob& job);

}  // namespace surfheat::bench
