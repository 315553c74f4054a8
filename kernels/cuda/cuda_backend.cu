#include <chrono>

#include "kernels/basic_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/cuda_executor.cuh"

namespace surfheat::cuda {
namespace {

/// Times a few stages on each path, and keeps the faster.
template <class Real>
void choose_path(BasicBackend<CudaExecutor, Real>& backend) {
  Field current = backend.make_field();
  Field previous = backend.make_field();
  const Field forcing = backend.make_field();
  // Enough to outlast the wait for them.
  const std::vector<Stage> stages(backend.state().rows < 500'000 ? 4 : 1, Stage{1, 1, 1, 1});
  const auto time_path = [&](bool through_textures) {
    backend.state().executor.through_textures = through_textures;
    auto fastest = std::chrono::steady_clock::duration::max();
    // The first round also loads the kernel.
    for (int round = 0; round < 2; ++round) {
      const auto start = std::chrono::steady_clock::now();
      backend.run_stages(stages, current, previous, forcing, nullptr);
      backend.wait();
      fastest = std::min(fastest, std::chrono::steady_clock::now() - start);
    }
    return fastest;
  };
  const auto texture_time = time_path(true);
  const auto plain_time = time_path(false);
  backend.state().executor.through_textures = texture_time < plain_time;
}

template <class Real>
std::unique_ptr<Backend> load_as(const PackedOperator& packed, StepKernel kernel) {
  auto backend = std::make_unique<BasicBackend<CudaExecutor, Real>>(packed, kernel);
  if (kernel == StepKernel::automatic) {
    choose_path(*backend);
  } else {
    backend->state().executor.through_textures = kernel == StepKernel::texture;
  }
  return backend;
}

}  // namespace

std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision,
                              StepKernel kernel) {
  return precision == Precision::float32 ? load_as<float>(packed, kernel)
                                         : load_as<double>(packed, kernel);
}

}  // namespace surfheat::cuda
