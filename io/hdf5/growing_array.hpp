#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/hdf5/append_tree.hpp"

namespace surfheat::hdf5 {

/// Adds rows to a dataset that `add_growing_dataset` made.
class GrowingArray {
 public:
  /// Gives the dataset its index, as for no rows, at the start of a replay.
  GrowingArray(Appender& file, Address dataset);

  std::int64_t columns() const { return columns_; }
  std::int64_t row_bytes() const { return columns_ * value_bytes_; }

  /// Adds `count` rows, in the stored type; during a replay `bytes` may be empty. Returns where
  /// they lie if they are exactly one chunk, or else `no_address`.
  Address append(std::int64_t count, std::string_view bytes);

 private:
  std::string key(std::int64_t first_row, std::int64_t chunk_bytes) const;

  Appender& file_;
  Address layout_;
  Address row_count_;
  int rank_;
  std::int64_t chunk_rows_;
  std::int64_t columns_;
  std::int64_t value_bytes_;
  AppendTree chunks_;
  std::int64_t rows_ = 0;
  Address last_chunk_ = no_address;
};

}  // namespace surfheat::hdf5
