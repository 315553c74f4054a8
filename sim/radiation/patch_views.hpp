#pragma once

#include <memory>

#include "kernels/device.hpp"
#include "kernels/radiation/packed_radiation.hpp"
#include "sim/radiation/patches.hpp"

namespace surfheat {

/// Patches, and what their rays have found.
struct ViewedPatches {
  /// Without their faces.
  RadiationPatches patches;
  std::shared_ptr<const PatchViews> views;
  /// By patch: the share that no other body of a solid covers.
  std::vector<double> open_shares;

  std::int64_t rays = 0;

  /// Without the links that no radiation from those roots takes, such as a sunlit box's inner ones.
  std::shared_ptr<const PatchViews> views_from(const std::vector<bool>& roots) const;
};

/// Hits are counted in whole numbers, so the views are the same on any device and threads.
ViewedPatches view_patches(const TracedSheets& traced, RadiationPatches patches,
                           const PatchRequest& request, const Device& device);

}  // namespace surfheat
