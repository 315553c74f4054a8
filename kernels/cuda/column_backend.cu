#include <algorithm>
#include <memory>
#include <utility>

#include "kernels/columns/basic_column_backend.hpp"
#include "kernels/cuda/column_kernels.cuh"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/gpu_facts.cuh"

namespace surfheat::cuda {
namespace {

template <class Real>
using Terms = ColumnTerms<DeviceArray<Real>>;

template <class Real>
constexpr std::size_t shared_bytes(Index members, Index stepped_rows, Index links) {
  return sizeof(ColumnGroup<Real>) * pass_lanes * (members + stepped_rows) +
         sizeof(Link<Real>) * links;
}

template <class Real>
std::size_t shared_bytes(const ColumnPatches& all) {
  std::size_t most = 0;
  for (const ColumnPatch& patch : all.patches) {
    const Index stepped = patch.within[column_depth - 1];
    const Index* starts = all.link_starts.data() + patch.first_member;
    most = std::max(
        most, shared_bytes<Real>(patch.within[column_depth], stepped, starts[stepped] - starts[0]));
  }
  return most;
}

/// Patches in the GPU's memory, and the passes over them.
template <class Real>
class ColumnPasses {
 public:
  /// Null where passes would be no faster than single stages.
  static std::unique_ptr<ColumnPasses> make(const PackedOperator& packed) {
    const auto most_bytes =
        static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    // Two blocks to a multiprocessor, so that one loads while the other steps, unless that leaves
    // them tiny. An ordinary patch has a quarter more members than stepped rows, and six links a
    // row.
    const std::size_t room = std::max<std::size_t>(most_bytes / 2 - 1024, 60'000);
    const auto rows = static_cast<Index>(
        std::min<std::size_t>(pass_rows, room / shared_bytes<Real>(5, 4, 25) * 4));
    const std::optional<ColumnPatches> patches =
        is_slow_in<Real>() ? std::nullopt : build_column_patches(packed, rows, rows * 5 / 4 + 64);
    if (!patches || shared_bytes<Real>(*patches) > most_bytes) {
      return nullptr;
    }
    check(
        cudaFuncSetAttribute(column_pass_kernel<Real>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(most_bytes)),
        "preparing the patch kernel");
    return std::make_unique<ColumnPasses>(*patches);
  }

  explicit ColumnPasses(const ColumnPatches& all)
      : count_(static_cast<unsigned>(all.patches.size())),
        shared_bytes_(shared_bytes<Real>(all)),
        patches_(all.patches),
        member_rows_(all.member_rows),
        link_starts_(all.link_starts),
        links_(rounded(all.links)) {}

  void run(const std::vector<Stage>& stages, Terms<Real>& terms) {
    if (!spare_ || spare_->size != terms.size) {
      spare_.reset();
      spare_ = std::make_unique<Spare>(terms.size);
    }
    for (Index first = 0; first < count_of(stages); first += column_depth) {
      ColumnPass<Real> pass{{},
                            std::min(column_depth, count_of(stages) - first),
                            static_cast<unsigned>(terms.width / column_group<Real>),
                            patches_.data(),
                            member_rows_.data(),
                            link_starts_.data(),
                            links_.data(),
                            reinterpret_cast<const Group*>(terms.latest().data()),
                            reinterpret_cast<const Group*>(terms.previous.data()),
                            reinterpret_cast<const Group*>(terms.start.data()),
                            reinterpret_cast<Group*>(spare_->current.data()),
                            reinterpret_cast<Group*>(spare_->previous.data())};
      for (int k = 0; k < pass.count; ++k) {
        pass.stages[k] = stages[first + k].as<Real>();
      }
      column_pass_kernel<<<count_*(pass.groups / pass_lanes), pass_threads, shared_bytes_>>>(pass);
      check(cudaGetLastError(), "starting a pass");
      std::swap(terms.current, spare_->current);
      std::swap(terms.previous, spare_->previous);
      terms.has_begun = true;
    }
  }

 private:
  using Group = ColumnGroup<Real>;

  /// What a pass writes. It then changes places with what the pass read.
  struct Spare {
    explicit Spare(std::size_t values) : size(values), current(values), previous(values) {}

    std::size_t size;
    DeviceArray<Real> current;
    DeviceArray<Real> previous;
  };

  static RawVector<Link<Real>> rounded(const RawVector<Link<double>>& exact) {
    RawVector<Link<Real>> links(exact.size());
    parallel_for(exact.size(), [&](std::size_t i) {
      links[i] = {exact[i].neighbour, static_cast<Real>(exact[i].rate)};
    });
    return links;
  }

  unsigned count_;
  std::size_t shared_bytes_;
  DeviceArray<ColumnPatch> patches_;
  DeviceArray<Index> member_rows_;
  DeviceArray<Index> link_starts_;
  DeviceArray<Link<Real>> links_;
  std::unique_ptr<Spare> spare_;
};

/// Up to 1 KiB a row, which fills the GPU even on a small mesh. A field takes at most 256 MiB, or a
/// tenth of the free memory, unless that is less than one group a row. So 32 bits number its
/// groups.
int groups_that_fit(Index rows) {
  const std::size_t field_bytes = std::min(std::size_t{1} << 28U, free_bytes() / 10);
  const auto groups = static_cast<int>(std::clamp<std::size_t>(field_bytes / 16 / rows, 1, 64));
  return groups < aligned_groups ? std::min(groups, 2) : groups / aligned_groups * aligned_groups;
}

template <class Real>
class GpuColumns {
 public:
  template <class T>
  using Array = DeviceArray<T>;

  explicit GpuColumns(const PackedOperator& packed)
      : unpatched_(&packed), batch_groups_(groups_that_fit(packed.rows())) {}

  static Processor processor() { return GpuTag{}; }
  int batch_groups() const { return batch_groups_; }

  bool run_passes(const std::vector<Stage>& stages, Terms<Real>& terms) {
    if (terms.width < pass_lanes * column_group<Real>) {
      return false;
    }
    if (unpatched_ != nullptr) {
      passes_ = ColumnPasses<Real>::make(*std::exchange(unpatched_, nullptr));
    }
    if (passes_) {
      passes_->run(stages, terms);
    }
    return passes_ != nullptr;
  }

  static void run(const InterleavedStage<Real>& work) {
    const int groups = work.width / column_group<Real>;
    column_stage_kernel<<<blocks_for(work.rows * groups), block_threads>>>(work, groups);
    check(cudaGetLastError(), "starting a stage");
  }

  static void wait() { check(cudaStreamSynchronize(nullptr), "running stages"); }

 private:
  /// Until a batch is wide enough to need patches.
  const PackedOperator* unpatched_;
  int batch_groups_;
  std::unique_ptr<ColumnPasses<Real>> passes_;
};

}  // namespace

std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed, Precision precision) {
  if (precision == Precision::float32) {
    return std::make_unique<BasicColumnBackend<GpuColumns<float>, float>>(packed);
  }
  return std::make_unique<BasicColumnBackend<GpuColumns<double>, double>>(packed);
}

}  // namespace surfheat::cuda
