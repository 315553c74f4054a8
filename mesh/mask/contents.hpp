#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "mesh/mask/image.hpp"
#include "mesh/mask/voxel_sweeps.hpp"

namespace surfheat {

/// An image's values, over all layers.
struct ValueSummary {
  /// Of the values that are numbers; NaN if there are none.
  double min = 0;
  double max = 0;
  std::size_t nan_voxels = 0;
  /// Every number is whole, but for rounding, and none is negative, so voxels can be chosen without
  /// a threshold. A segmentation's fractions count too: a voxel is inside from one half on.
  bool whole = true;
  /// The values are whole and come in patches. A scan's may be whole too, but most of them differ
  /// from their neighbour's.
  bool holds_labels = true;
};

ValueSummary summarise_values(const Image& image);

/// The voxels of one layer that hold one label.
struct LabelContents {
  std::int64_t label = 0;
  int layer = 0;
  /// The segment's name, or empty.
  std::string name;
  std::size_t voxels = 0;
  /// In the image's unit, cubed.
  double volume = 0;
  VoxelBox box;
  bool touches_border = false;
};

/// Every value that occurs, 0 too, and every segment, even an empty one, by layer and then label.
/// The image's values must be whole.
std::vector<LabelContents> count_labels(const Image& image);

struct ImageContents {
  ValueSummary values;
  /// Without the background, 0. Empty unless `values.holds_labels`. Segments that include label 0
  /// are a program's whole table of names, of which only those with voxels are listed.
  std::vector<LabelContents> labels;
};

/// What a person needs to know to choose voxels.
ImageContents describe_contents(const Image& image);

}  // namespace surfheat
