#pragma once

#include "kernels/packed_operator.hpp"

namespace surfheat {

/// The pattern of a PackedOperator, in one processor's memory.
struct RowGraph {
  Index rows = 0;
  const Index* slice_starts = nullptr;
  const Index* neighbours = nullptr;
  Processor processor;

  /// A row's entries. Those that pad it are the row itself.
  struct Entries {
    SURFHEAT_HOST_DEVICE Index operator[](Index column) const {
      return first[std::size_t{slice_rows} * column];
    }

    const Index* first;
    Index width;
  };

  SURFHEAT_HOST_DEVICE Entries operator[](unsigned row) const {
    const Index* const starts = slice_starts + row / slice_rows;
    return {neighbours + std::size_t{slice_rows} * starts[0] + row % slice_rows,
            starts[1] - starts[0]};
  }
};

}  // namespace surfheat
