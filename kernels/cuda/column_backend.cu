#include "kernels/columns/basic_column_backend.hpp"
#include "kernels/cuda/column_kernel.cuh"
#include "kernels/cuda/cuda_backend.hpp"

namespace surfheat::cuda {
namespace {

struct Gpu {
  template <class T>
  using Array = DeviceArray<T>;
  static constexpr int row_bytes = 256;

  template <class Real>
  static void run(const InterleavedStage<Real>& work) {
    run_stage(work);
  }

  static void wait() { check(cudaStreamSynchronize(nullptr), "running stages"); }
};

}  // namespace

std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed, Precision precision) {
  if (precision == Precision::float32) {
    return std::make_unique<BasicColumnBackend<Gpu, float>>(packed);
  }
  return std::make_unique<BasicColumnBackend<Gpu, double>>(packed);
}

}  // namespace surfheat::cuda
