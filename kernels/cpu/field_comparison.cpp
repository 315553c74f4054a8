#include "kernels/cpu/cpu_device.hpp"

#include "core/parallel.hpp"
#include "kernels/difference_functors.hpp"

namespace surfheat::cpu {
namespace {

class CpuComparison final : public FieldComparison {
 public:
  explicit CpuComparison(const VertexMatching& matching) : matching_(matching) {}

  DifferenceSums compare(const std::vector<double>& a, const std::vector<double>& b, int components,
                         std::vector<double>* difference) override {
    const Index count = count_of(matching_.areas);
    const FieldPair pair{matching_.areas.data(),
                         matching_.partners.empty() ? nullptr : matching_.partners.data(), a.data(),
                         b.data(), components};
    if (difference != nullptr) {
      difference->resize(a.size());
      parallel_for(count, WriteDifference{pair, difference->data()});
    }
    return parallel_reduce(count, DifferenceSums{}, MeasureDifference{pair}, MergeDifferences{});
  }

 private:
  const VertexMatching& matching_;
};

}  // namespace

std::unique_ptr<FieldComparison> load_comparison(const VertexMatching& matching) {
  return std::make_unique<CpuComparison>(matching);
}

}  // namespace surfheat::cpu
