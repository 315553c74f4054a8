#include <fstream>

#include "kernels/basic_backend.hpp"
#include "kernels/columns/column_backend.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/cpu/host_octree.hpp"
#include "kernels/device.hpp"
#include "kernels/rays/ray_caster.hpp"

namespace surfheat {
namespace {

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

  std::optional<std::size_t> free_memory() const override { return std::nullopt; }
  Processor processor() const override { return CpuTag{}; }

  std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision,
                                StepKernel kernel) const override {
    if (precision == Precision::float32) {
      return std::make_unique<BasicBackend<CpuExecutor, float>>(packed, kernel);
    }
    return std::make_unique<BasicBackend<CpuExecutor, double>>(packed, kernel);
  }

  std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed,
                                              Precision precision) const override {
    return cpu::load_columns(packed, precision);
  }

  std::unique_ptr<LoadedOctree> load(Octree tree) const override {
    return std::make_unique<cpu::HostOctree>(std::move(tree));
  }

  std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading) const override {
    return cpu::make_renderer(std::move(tree), shading);
  }

  std::unique_ptr<rays::RayCaster> make_ray_caster(const rays::RayTree& tree,
                                                   const rays::PatchTree& patches) const override {
    return cpu::make_ray_caster(tree, patches);
  }

  std::vector<double> sample(const VoxelQueries& queries) const override {
    return cpu::sample(queries);
  }

  std::unique_ptr<FieldComparison> load(const VertexMatching& matching) const override {
    return cpu::load_comparison(matching);
  }
};

}  // namespace

std::unique_ptr<Device> open_cpu() {
  return std::make_unique<CpuDevice>();
}

}  // namespace surfheat
