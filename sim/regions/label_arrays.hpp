#pragma once

#include <vector>

#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

namespace surfheat::region {

/// A point array that regions select by holds labels, whatever its type, and they must not blend.
/// While this lives, the surface's such arrays count as integers.
class LabelArrays {
 public:
  LabelArrays(Surface& surface, const Problem& problem) : surface_(surface) {
    for (DataArray& array : surface.point_arrays) {
      types_.push_back(array.type);
      for (const RegionDefinition& definition : problem.regions) {
        const auto* form = std::get_if<ArrayIs>(&definition.form);
        array.type = form != nullptr && form->array == array.name ? ScalarType::int64 : array.type;
      }
    }
  }
  LabelArrays(const LabelArrays&) = delete;
  LabelArrays& operator=(const LabelArrays&) = delete;
  ~LabelArrays() { restore(surface_); }

  /// Gives the arrays of a surface that was made from that one their own types.
  void restore(Surface& made) const {
    for (std::size_t i = 0; i < std::min(types_.size(), made.point_arrays.size()); ++i) {
      made.point_arrays[i].type = types_[i];
    }
  }

 private:
  Surface& surface_;
  std::vector<ScalarType> types_;
};

}  // namespace surfheat::region
