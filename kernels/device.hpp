#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/backend_options.hpp"
#include "kernels/octree.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

/// The CPU's cores, or one GPU.
class Device {
 public:
  virtual ~Device() = default;

  /// "cpu" or "cuda".
  virtual std::string kind() const = 0;
  /// The processor's model, such as "NVIDIA H100".
  virtual std::string name() const = 0;

  /// Copies the operator into the device's memory. On the CPU, `texture` is `plain`.
  virtual std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision,
                                        StepKernel kernel) const = 0;

  /// The surface point nearest to each query, found through the indirection pool.
  virtual std::vector<SurfacePoint> nearest_points(const Octree& tree,
                                                   const std::vector<Vec3>& queries) const = 0;
};

/// The message is the cause: no CUDA in this build, no driver, no GPU, or one that is too old.
class GpuUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::unique_ptr<Device> open_cpu();

/// The first GPU that CUDA shows. Throws GpuUnavailable.
std::unique_ptr<Device> open_gpu();

/// Whether this build has the CUDA back end.
bool built_with_cuda();

}  // namespace surfheat
