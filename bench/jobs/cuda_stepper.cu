#include "bench/cusparse_product.cuh"
#include "bench/jobs/fixed_steps.hpp"
#include "bench/stopwatch.hpp"

namespace surfheat::bench {
namespace {

struct CsrRow {
  const Index* starts;
  const Index* columns;
  const double* values;
  const double* field;
  double* product;

  __device__ void operator()(Index row) const {
    double sum = 0;
    for (Index place = __ldg(starts + row), end = __ldg(starts + row + 1); place < end; ++place) {
      sum = fma(__ldg(values + place), __ldg(field + __ldg(columns + place)), sum);
    }
    product[row] = sum;
  }
};

class CudaStepper final : public FixedStepper {
 public:
  explicit CudaStepper(const ScriptedJob& job)
      : model_(job.model),
        rows_(count_of(job.start)),
        product_(rows_, job.matrix, SparseForm::csr, stream_.handle()),
        places_(job.places),
        start_(job.start) {
    for (int i = 0; i < 5 + job_frames; ++i) {
      lists_.emplace_back(rows_);
    }
    check(cudaDeviceSynchronize());
  }

  Frames run(const FixedSteps& steps) override {
    start(steps);
    check(cudaStreamSynchronize(stream_.handle()));
    Frames frames;
    for (int frame = 0; frame < job_frames; ++frame) {
      frames[frame] = lists_[5 + frame].read(rows_);
    }
    return frames;
  }

  double seconds_for(const FixedSteps& steps) override {
    double least = HUGE_VAL;
    for (const bool plain : {false, true}) {
      if (!plain || model_ >= Model::laser_with_table) {
        uses_plain_kernel_ = plain;
        stream_.record([&] { start(steps); });
        least = std::min(least, median_seconds(3, [&] { stream_.replay(); }));
      }
    }
    uses_plain_kernel_ = false;
    return least;
  }

  template <class Functor>
  void for_each(int count, const Functor& functor) const {
    cuda::for_each_kernel<<<cuda::blocks_for(count), cuda::block_threads, 0, stream_.handle()>>>(
        count, functor);
  }

  void multiply(double* field) {
    if (uses_plain_kernel_) {
      for_each(rows_, CsrRow{product_.row_starts.data(), product_.columns.data(),
                             product_.values.data(), field, product_.result.data()});
    } else {
      product_.multiply(field);
    }
  }

  void copy(const double* from, double* to, int count) const {
    check(cudaMemcpyAsync(to, from, count * sizeof(double), cudaMemcpyDeviceToDevice,
                          stream_.handle()));
  }

 private:
  void start(const FixedSteps& steps) {
    const auto list = [&](int i) { return lists_[i].data(); };
    const StepLists lists{rows_,
                          places_.data(),
                          start_.data(),
                          product_.result.data(),
                          {list(0), list(1), list(2)},
                          list(3),
                          list(4),
                          {list(5), list(6), list(7), list(8)}};
    with_model(model_,
               [&](auto physics) { take_fixed_steps<decltype(physics)>(steps, lists, *this); });
  }

  Model model_;
  Index rows_;
  GraphStream stream_;
  CusparseProduct<double> product_;
  cuda::DeviceArray<double> places_;
  cuda::DeviceArray<double> start_;
  std::vector<cuda::DeviceArray<double>> lists_;
  bool uses_plain_kernel_ = false;
};

}  // namespace

std::unique_ptr<FixedStepper> cuda_stepper(const ScriptedJob& job) {
  return std::make_unique<CudaStepper>(job);
}

}  // namespace surfheat::bench
