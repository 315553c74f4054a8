#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "io/mesh/columns/column_reader.hpp"

namespace surfheat {

struct ColumnOutput {
  std::filesystem::path file;
  /// As `column_format_to_write` gives it.
  ColumnFormat format = ColumnFormat::gifti;
  /// What the surface tells. It is written where the format has a place that the data leaves open.
  Metadata surface_structure;
  std::uint32_t face_count = 0;
};

/// The others are written as float32.
inline bool holds_float64(ColumnFormat format) {
  return format == ColumnFormat::text || format == ColumnFormat::npy;
}

/// How many columns are in memory at a time: about 128 MiB of them, in whole groups of SIMD lanes.
std::size_t column_batch_size(std::size_t rows);

/// Writes all the columns of a fresh `reader`, with their names and metadata, after `change` has
/// had them, at most `batch_size` at a time. The file is replaced whole or not at all, so it may be
/// the reader's own. `checkpoint` is called between writes. Either may throw to stop the work.
void rewrite_columns(ColumnReader& reader, const ColumnOutput& output, std::size_t batch_size,
                     const std::function<void(std::span<DataArray>)>& change,
                     const std::function<void()>& checkpoint);

}  // namespace surfheat
