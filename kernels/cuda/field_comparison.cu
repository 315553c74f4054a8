#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform_reduce.h>

#include <optional>

#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/difference_functors.hpp"

namespace surfheat::cuda {
namespace {

class GpuComparison final : public FieldComparison {
 public:
  explicit GpuComparison(const VertexMatching& matching)
      : count_(count_of(matching.areas)), areas_(matching.areas) {
    if (!matching.partners.empty()) {
      partners_.emplace(matching.partners);
    }
  }

  DifferenceSums compare(const std::vector<double>& a, const std::vector<double>& b, int components,
                         std::vector<double>* difference) override {
    DeviceArray<double> a_values(a);
    const DeviceArray<double> b_values(b);
    const FieldPair pair{areas_.data(), partners_ ? partners_->data() : nullptr, a_values.data(),
                         b_values.data(), components};
    const thrust::counting_iterator<Index> first(0);
    const DifferenceSums sums =
        thrust::transform_reduce(thrust::device, first, first + count_, MeasureDifference{pair},
                                 DifferenceSums{}, MergeDifferences{});
    if (difference != nullptr) {
      // In place: a value of A is read only by the thread that replaces it.
      for_each(count_, WriteDifference{pair, a_values.data()});
      a_values.on_host(a.size(), *difference);
    }
    return sums;
  }

 private:
  Index count_;
  DeviceArray<double> areas_;
  std::optional<DeviceArray<VertexBlend>> partners_;
};

}  // namespace

std::unique_ptr<FieldComparison> load_comparison(const VertexMatching& matching) {
  return std::make_unique<GpuComparison>(matching);
}

}  // namespace surfheat::cuda
