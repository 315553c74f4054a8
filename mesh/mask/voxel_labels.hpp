#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <variant>

#include "core/raw_vector.hpp"

namespace surfheat {

/// A label for each voxel, in as few bytes as will do. A voxel must be set before it is read.
class VoxelLabels {
 public:
  VoxelLabels() = default;

  /// For labels from 0 to `highest`.
  VoxelLabels(std::size_t voxels, std::int64_t highest) {
    if (std::in_range<std::uint8_t>(highest)) {
      labels_ = RawVector<std::uint8_t>(voxels);
    } else if (std::in_range<std::uint16_t>(highest)) {
      labels_ = RawVector<std::uint16_t>(voxels);
    } else {
      labels_ = RawVector<std::int64_t>(voxels);
    }
  }

  bool empty() const {
    return std::visit([](const auto& labels) { return labels.empty(); }, labels_);
  }

  std::int64_t operator[](std::size_t voxel) const {
    return std::visit([&](const auto& labels) -> std::int64_t { return labels[voxel]; }, labels_);
  }

  /// Labels `count` voxels, from `first` on.
  void set(std::size_t first, std::size_t count, std::int64_t label) {
    const auto fill = [&]<class Label>(RawVector<Label>& labels) {
      std::fill_n(&labels[first], count, static_cast<Label>(label));
    };
    std::visit(fill, labels_);
  }

 private:
  std::variant<RawVector<std::uint8_t>, RawVector<std::uint16_t>, RawVector<std::int64_t>> labels_;
};

}  // namespace surfheat
