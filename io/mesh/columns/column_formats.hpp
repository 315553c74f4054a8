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
std::unique_ptr<ColumnReader> open_nifti_columns(const std::filesystem::path& file);
std::unique_ptr<ColumnReader> open_cifti_columns(const std::filesystem::path& file,
                                                 std::optional<std::size_t> vertices,
                                                 const Metadata& surface_structure);
std::unique_ptr<ColumnReader> open_annot_column(const std::filesystem::path& file);
std::unique_ptr<ColumnReader> open_curv_column(const std::filesystem::path& file);
std::unique_ptr<ColumnReader> open_text_columns(const std::filesystem::path& file,
                                                std::optional<std::size_t> vertices);

/// Takes a file's bytes in order.
using ByteSink = std::function<void(std::string_view)>;

/// One column after another, as float32.
void write_frames(const ByteSink& out, std::span<const DataArray> columns, std::endian order);

/// In NIfTI-1.
inline constexpr std::size_t longest_nifti_axis = 32767;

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
/// The layout has at most `longest_nifti_axis` columns, unless it is NIfTI's own.
std::unique_ptr<ColumnWriter> nifti_column_writer(ByteSink out, const ColumnLayout& layout);
/// The layout must be CIFTI's own.
std::unique_ptr<ColumnWriter> cifti_column_writer(ByteSink out, const ColumnLayout& layout);
std::unique_ptr<ColumnWriter> npy_column_writer(ByteSink out, const ColumnLayout& layout);
std::unique_ptr<ColumnWriter> curv_column_writer(ByteSink out, std::uint32_t face_count);
std::unique_ptr<ColumnWriter> text_column_writer(ByteSink out, const ColumnLayout& layout,
                                                 char delimiter);

}  // namespace surfheat
