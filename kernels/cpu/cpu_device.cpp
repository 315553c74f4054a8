#include <fstream>

#include "kernels/basic_backend.hpp"
#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/device.hpp"
#include "kernels/nearest_point.hpp"

namespace surfheat {
namespace {

struct HostPool {
  const pool::Texel* texels;

  pool::Texel operator[](const pool::Place& place) const { return texels[pool::offset_of(place)]; }
};

class CpuDevice final : public Device {
 public:
  std::string kind() const override { return "cpu"; }

  std::string name() const override {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; std::getline(facts, line);) {
      const std::size_t colon = line.find(": ");
      if (line.starts_with("model name") && colon != std::string::npos) {
        return line.substr(colon + 2) + " (" + cpu::instruction_set() + ")";
      }
    }
    return "CPU";
  }

  std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision,
                                StepKernel kernel) const override {
    if (precision == Precision::float32) {
      return std::make_unique<BasicBackend<CpuExecutor, float>>(packed, kernel);
    }
    return std::make_unique<BasicBackend<CpuExecutor, double>>(packed, kernel);
  }

  std::vector<SurfacePoint> nearest_points(const Octree& tree,
                                           const std::vector<Vec3>& queries) const override {
    using View = OctreeView<HostPool, const OctreeTriangle*, const double*>;
    const View view{
        {tree.texels.data()},   tree.triangles.data(),  tree.coordinates.data(), tree.centre,
        tree.node_boxes.data(), tree.leaf_boxes.data(), tree.leaf_starts.data()};
    std::vector<SurfacePoint> found(queries.size());
    constexpr std::size_t queries_per_task = 64;
    parallel_for(count_of(queries), FindNearestPoints<View>{view, queries.data(), found.data()},
                 queries_per_task);
    return found;
  }
};

}  // namespace

std::unique_ptr<Device> open_cpu() {
  return std::make_unique<CpuDevice>();
}

}  // namespace surfheat
