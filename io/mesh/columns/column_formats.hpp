#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "io/mesh/columns/column_reader.hpp"

// What each format's file gives to column_reader.cpp and column_output.cpp.

namespace surfheat {

std::unique_ptr<ColumnReader> open_gifti_columns(const std::filesystem::path& file);
std::unique_ptr<ColumnReader> open_mgh_columns(const std::filesystem::path& file);
std::unique_ptr<ColumnReader> open_curv_column(const std::filesystem::path& file);
std::unique_ptr<ColumnReader> open_text_columns(const std::filesystem::path& file,
                                                std::optional<std::size_t> vertices);

/// Takes a file's bytes in order.
using ByteSink = std::function<void(std::string_view)>;

/// Takes all the columns of a layout in order, and is then finished. The layout must outlive it.
class ColumnWriter {
 public:
  virtual ~ColumnWriter() = default;

  /// It may keep the values.
  virtual void write(std::span<DataArray> columns) = 0;
  virtual void finish() = 0;
};

/// `surface_structure` stands in where the layout names no structure.
std::unique_ptr<ColumnWriter> gifti_column_writer(ByteSink out, const ColumnLayout& layout,
                                                  const Metadata& surface_structure);
std::unique_ptr<ColumnWriter> mgh_column_writer(ByteSink out, const ColumnLayout& layout);
std::unique_ptr<ColumnWriter> curv_column_writer(ByteSink out, std::uint32_t face_count);
std::unique_ptr<ColumnWriter> text_column_writer(ByteSink out, const ColumnLayout& layout,
                                                 char delimiter);

}  // namespace surfheat
