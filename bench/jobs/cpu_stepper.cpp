#include <algorithm>

#include "bench/jobs/fixed_steps.hpp"
#include "bench/stopwatch.hpp"
#include "core/parallel.hpp"

namespace surfheat::bench {
namespace {

class CpuStepper final : public FixedStepper {
 public:
  explicit CpuStepper(const ScriptedJob& job) : job_(job), product_(job.start.size()) {}

  Frames run(const FixedSteps& steps) override {
    std::array<std::vector<double>, 5> work;
    work.fill(product_);
    Frames frames;
    frames.fill(product_);
    const StepLists lists{job_.rows(),
                          job_.places.data(),
                          job_.start.data(),
                          product_.data(),
                          {work[0].data(), work[1].data(), work[2].data()},
                          work[3].data(),
                          work[4].data(),
                          {frames[0].data(), frames[1].data(), frames[2].data(), frames[3].data()}};
    with_model(job_.model,
               [&](auto physics) { take_fixed_steps<decltype(physics)>(steps, lists, *this); });
    return frames;
  }

  Ways seconds_for(const FixedSteps& steps) override {
    return {{"plain CSR", median_seconds(1, [&] { run(steps); })}};
  }

  template <class Functor>
  static void for_each(int count, const Functor& functor) {
    parallel_for(count, functor);
  }

  void multiply(const double* field) {
    const Index rows = job_.rows();
    parallel_for(rows, [&](Index row) {
      for (Index first = 0; first < mobile_fields_of(job_.model) * rows; first += rows) {
        product_[first + row] = job_.matrix.row_times(row, field + first);
      }
    });
  }

  static void copy(const double* from, double* to, int count) { std::copy_n(from, count, to); }

 private:
  const ScriptedJob& job_;
  std::vector<double> product_;
};

}  // namespace

std::unique_ptr<FixedStepper> cpu_stepper(const ScriptedJob& job) {
  return std::make_unique<CpuStepper>(job);
}

}  // namespace surfheat::bench
