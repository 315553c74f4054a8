#include "bench/cusparse_product.cuh"
#include "bench/jobs/fixed_steps.hpp"
#include "bench/stopwatch.hpp"

namespace surfheat::bench {
namespace {

/// It reads the matrix once for all fields.
template <int fields>
struct CsrRow {
  Index rows;
  const Index* starts;
  const Index* columns;
  const double* values;
  const double* field;
  double* product;

  __device__ void operator()(Index row) const {
    double sums[fields] = {};
    for (Index place = __ldg(starts + row), end = __ldg(starts + row + 1); place < end; ++place) {
      const double value = __ldg(values + place);
      const Index column = __ldg(columns + place);
      for (int i = 0; i < fields; ++i) {
        sums[i] = fma(value, __ldg(field + i * rows + column), sums[i]);
      }
    }
    for (int i = 0; i < fields; ++i) {
      product[i * rows + row] = sums[i];
    }
  }
};

class CudaStepper final : public FixedStepper {
 public:
  explicit CudaStepper(const ScriptedJob& job)
      : model_(job.model),
        rows_(job.rows()),
        product_(rows_, job.matrix, SparseForm::csr, stream_.handle()),
        places_(job.places),
        start_(job.start) {
    for (int i = 0; i < 6 + job_frames; ++i) {
      lists_.emplace_back(fields_of(model_) * rows_);
    }
    check(cudaDeviceSynchronize());
  }

  Frames run(const FixedSteps& steps) override {
    start(steps);
    check(cudaStreamSynchronize(stream_.handle()));
    Frames frames;
    for (int frame = 0; frame < job_frames; ++frame) {
      frames[frame] = lists_[5 + frame].read(fields_of(model_) * rows_);
    }
    return frames;
  }

  Ways seconds_for(const FixedSteps& steps) override {
    Ways seconds;
    const auto time = [&](const char* name) {
      stream_.record([&] { start(steps); });
      seconds.emplace_back(name, median_seconds(3, [&] { stream_.replay(); }));
    };
    time("cuSPARSE");
    if (model_ > Model::weld || mobile_fields_of(model_) > 1) {
      uses_plain_kernel_ = true;
      time("plain CSR");
      uses_plain_kernel_ = false;
    }
    return seconds;
  }

  template <class Functor>
  void for_each(int count, const Functor& functor) const {
    cuda::for_each_kernel<<<cuda::blocks_for(count), cuda::block_threads, 0, stream_.handle()>>>(
        count, functor);
  }

  void multiply(double* field) {
    if (!uses_plain_kernel_) {
      for (Index first = 0; first < mobile_fields_of(model_) * rows_; first += rows_) {
        product_.multiply(field + first, products() + first);
      }
    } else if (mobile_fields_of(model_) == 1) {
      for_each(rows_, plain_product<1>(field));
    } else {
      for_each(rows_, plain_product<2>(field));
    }
  }

  void copy(const double* from, double* to, int count) const {
    check(cudaMemcpyAsync(to, from, count * sizeof(double), cudaMemcpyDeviceToDevice,
                          stream_.handle()));
  }

 private:
  double* products() { return lists_.back().data(); }

  template <int fields>
  CsrRow<fields> plain_product(const double* field) {
    return {rows_,
            product_.row_starts.data(),
            product_.columns.data(),
            product_.values.data(),
            field,
            products()};
  }

  void start(const FixedSteps& steps) {
    const auto list = [&](int i) { return lists_[i].data(); };
    const StepLists lists{rows_,
                          places_.data(),
                          start_.data(),
                          products(),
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
