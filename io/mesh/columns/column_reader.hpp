#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/mesh/gifti_file.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct CiftiFile;

/// An annotation is only read, and npy only written.
enum class ColumnFormat { gifti, mgh, curv, text, nifti, cifti, annot, npy };

/// All that a file of per-vertex data holds, but for the values.
struct ColumnLayout {
  ColumnFormat format = ColumnFormat::curv;
  std::size_t rows = 0;
  /// One for each column, and at least one. Made up where the file has none.
  std::vector<std::string> names;
  /// Whether the file itself names any column.
  bool is_named = false;
  /// What the file, or else its name, says of the anatomy, with the keys of `Surface::metadata`.
  Metadata structure;
  /// What else the file holds, such as "its surface". Empty if nothing.
  std::string left_out;
  /// The names of the numbers: a table for each column, or one for all. Empty unless the file holds
  /// labels.
  std::vector<std::vector<LabelName>> labels;
  /// For each vertex, whether the file has a value. The others are NaN, or label 0. Empty but for
  /// CIFTI.
  std::vector<bool> is_listed;

  /// Of GIFTI: the metadata, and the arrays that hold the columns, without their values.
  GiftiFile gifti;
  /// Of MGH and NIfTI: the axes that the vertices are spread over, and the bytes before the values.
  std::array<int, 3> shape{};
  std::string header;
  /// Of NIfTI.
  std::endian order = std::endian::little;
  /// It is known once the last column has been read.
  std::string mgh_tail;
  std::shared_ptr<const CiftiFile> cifti;
  /// Of curv: the surface's triangles.
  std::uint32_t face_count = 0;
  /// Of text: a first column that counts the rows. It is not among the columns.
  std::optional<DataArray> row_numbers;
};

/// Gives the columns of a file in order. Of binary formats, only those asked for are in memory.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  const ColumnLayout& layout() const { return layout_; }

  /// Fills `columns` with the next ones, of which there must be enough. Throws BadInput.
  void read(std::span<DataArray> columns);

 protected:
  /// Adds the hemisphere that the file's name tells, or else the columns' names.
  void set_layout(const std::filesystem::path& file, ColumnLayout layout);
  void set_mgh_tail(std::string tail) { layout_.mgh_tail = std::move(tail); }

 private:
  /// Sets the values and the type of the columns from `first` on.
  virtual void read_values(std::size_t first, std::span<DataArray> columns) = 0;

  ColumnLayout layout_;
  std::size_t next_ = 0;
};

/// Opens GIFTI, CIFTI, MGH, NIfTI, an annotation, a table of text with a row for each vertex, or
/// FreeSurfer's curv format under any name. `vertices` is the count that is expected: it tells a
/// header of numbers from a row of text, and a row of empty cells from a spacer. That and the
/// surface's structure pick the part of CIFTI. Throws BadInput.
std::unique_ptr<ColumnReader> open_columns(const std::filesystem::path& file,
                                           std::optional<std::size_t> vertices = {},
                                           const Metadata& surface_structure = {});

/// Throws BadInput, with the likely cause, unless there is a row for each vertex and the data is
/// not known to be of the other hemisphere.
void require_columns_fit(const std::filesystem::path& file, const ColumnLayout& layout,
                         const Surface& surface);

}  // namespace surfheat
