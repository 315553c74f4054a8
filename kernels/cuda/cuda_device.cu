#include <atomic>
#include <string>
#include <utility>

#include "kernels/columns/column_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/gpu_facts.cuh"
#include "kernels/cuda/status.cuh"
#include "kernels/cuda/transfer.hpp"
#include "kernels/field_comparison.hpp"
#include "kernels/loaded_octree.hpp"
#include "kernels/rays/ray_caster.hpp"
#include "kernels/render/renderer.hpp"

namespace surfheat {
namespace {

/// Only looked up, to learn whether this build holds code that the GPU can run.
__global__ void empty_kernel() {}

std::atomic<bool> is_started = false;

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(std::string name) : name_(std::move(name)) {}

  std::string kind() const override { return "cuda"; }
  std::string name() const override { return name_; }

  std::optional<std::size_t> free_memory() const override { return cuda::free_bytes(); }
  Processor processor() const override { return GpuTag{}; }

  std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision,
                                StepKernel kernel) const override {
    return cuda::load(packed, precision, kernel);
  }

  std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed,
                                              Precision precision) const override {
    return cuda::load_columns(packed, precision);
  }

  std::unique_ptr<LoadedOctree> load(Octree tree) const override { return cuda::load(tree); }

  std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading) const override {
    return cuda::make_renderer(std::move(tree), shading);
  }

  std::unique_ptr<rays::RayCaster> make_ray_caster(const rays::RayTree& tree,
                                                   const rays::PatchTree& patches) const override {
    return cuda::make_ray_caster(tree, patches);
  }

  std::vector<double> sample(const VoxelQueries& queries) const override {
    return cuda::sample(queries);
  }

  std::unique_ptr<FieldComparison> load(const VertexMatching& matching) const override {
    return cuda::load_comparison(matching);
  }

 private:
  std::string name_;
};

std::string cuda_version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// CUDA gives one status for a missing driver and for an old one.
std::string why_no_device(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    return "no NVIDIA driver was found, so there is no GPU for CUDA to use";
  }
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver supports CUDA " + cuda_version_text(driver) +
           ", but this surfheat was built with CUDA " + cuda_version_text(CUDART_VERSION);
  }
  if (status == cudaErrorNoDevice) {
    return "CUDA finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES";
  }
  return std::string("CUDA cannot start: ") + cudaGetErrorString(status);
}

}  // namespace

std::unique_ptr<Device> open_gpu() {
  cudaDeviceProp properties{};
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw GpuUnavailable(why_no_device(status));
  }
  cuda::check(cudaGetDeviceProperties(&properties, 0), "describing the GPU");

  cudaFuncAttributes attributes{};
  if (const cudaError_t status = cudaFuncGetAttributes(&attributes, empty_kernel);
      status != cudaSuccess) {
    throw GpuUnavailable(std::string("CUDA cannot use the ") + properties.name +
                         " (compute capability " + std::to_string(properties.major) + "." +
                         std::to_string(properties.minor) + "): " + cudaGetErrorString(status));
  }
  cuda::prepare_transfers();
  is_started = true;
  return std::make_unique<CudaDevice>(properties.name);
}

bool has_started_gpu() {
  return is_started;
}

bool built_with_cuda() {
  return true;
}

}  // namespace surfheat
