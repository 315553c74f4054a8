#pragma once

#include "kernels/cuda/device_array.cuh"
#include "kernels/patches/builder.hpp"
#include "kernels/patches/passes.hpp"

namespace surfheat::cuda {

/// Sizes patches for this GPU, and starts the kernel that steps them.
class PatchLauncher {
 public:
  PatchLauncher();

  template <class Real>
  PatchBudget budget() const;

  template <class Real>
  void run(const PatchView<Real>& view, const Passes<Real>& passes);

 private:
  int multiprocessors_;
  /// The most that one block may have, in bytes.
  unsigned shared_memory_;
  DeviceArray<unsigned> arrivals_{1};
  unsigned earlier_arrivals_ = 0;
};

}  // namespace surfheat::cuda
