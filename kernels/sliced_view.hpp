#pragma once

#include "core/host_device.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

/// A matrix in sliced ELL form, in a processor's memory.
template <class Value>
struct SlicedView {
  const Index* slice_starts;
  const Index* columns;
  const Value* values;

  /// The row's entries are at every `slice_rows`th place from `first` up to `last`.
  SURFHEAT_HOST_DEVICE Index first(Index row) const {
    return slice_starts[row / slice_rows] * slice_rows + row % slice_rows;
  }
  SURFHEAT_HOST_DEVICE Index last(Index row) const {
    return slice_starts[row / slice_rows + 1] * slice_rows;
  }
};

}  // namespace surfheat
