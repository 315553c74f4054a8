#pragma once

#include "core/raw_vector.hpp"
#include "kernels/physics/packed_physics.hpp"

namespace surfheat {

/// A back end's field on the host, read as the temperature of each unknown. It owns nothing.
struct Temperatures {
  Index count = 0;
  const double* stored_by_row = nullptr;
  const Index* row_of_unknown = nullptr;
  StoredScale scale;
  /// Of the field. A solid's vertex may share its row with a cell.
  Index rows = count;
  /// From each row to the next field's at the same place, if there are several.
  std::size_t field_stride = 0;

  double operator[](Index unknown) const {
    return scale.temperature(stored_by_row[row_of_unknown[unknown]]);
  }

  RawVector<double> listed() const {
    return tabulate(count, [&](Index unknown) { return (*this)[unknown]; });
  }
};

}  // namespace surfheat
