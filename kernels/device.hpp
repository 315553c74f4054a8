#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/backend_options.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

class ColumnBackend;
class FieldComparison;
class LoadedOctree;
class Renderer;
enum class Shading;
struct Octree;
struct VertexMatching;
struct VoxelQueries;
namespace rays {
class RayCaster;
struct PatchTree;
struct RayTree;
}  // namespace rays

/// The CPU's cores, or one GPU.
class Device {
 public:
  virtual ~Device() = default;

  /// "cpu" or "cuda".
  virtual std::string kind() const = 0;
  /// The processor's model, such as "NVIDIA H100".
  virtual std::string name() const = 0;
  /// In bytes, now. None for the CPU, which has no memory of its own.
  virtual std::optional<std::size_t> free_memory() const = 0;
  /// For set-up.
  virtual Processor processor() const = 0;

  /// Copies the operator into the device's memory. On the CPU, `texture` is `plain`.
  virtual std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision,
                                        StepKernel kernel) const = 0;
  /// The same, for many fields at once. Here `packed` must outlive the back end.
  virtual std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed,
                                                      Precision precision) const = 0;

  /// Puts the tree in the device's memory.
  virtual std::unique_ptr<LoadedOctree> load(Octree tree) const = 0;
  /// The same, for rays and pictures. The tree holds a whole mesh.
  virtual std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading) const = 0;
  /// For diffuse rays. `patches` may be empty.
  virtual std::unique_ptr<rays::RayCaster> make_ray_caster(
      const rays::RayTree& tree, const rays::PatchTree& patches) const = 0;

  /// An image's value at each place. A GPU reads the part that is needed as a 3D texture, and
  /// leaves the work to the CPU if that part is too large for one.
  virtual std::vector<double> sample(const VoxelQueries& queries) const = 0;

  /// `matching` must outlive the comparison.
  virtual std::unique_ptr<FieldComparison> load(const VertexMatching& matching) const = 0;
};

/// The message is the cause: no CUDA in this build, no driver, no GPU, or one that is too old.
class GpuUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::unique_ptr<Device> open_cpu();

/// The first GPU that CUDA shows. Throws GpuUnavailable.
std::unique_ptr<Device> open_gpu();

/// Whether this process has opened a GPU before, so that doing so again takes no time.
bool has_started_gpu();

/// Whether this build has the CUDA back end.
bool built_with_cuda();

}  // namespace surfheat
