#pragma once

#include <array>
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

enum class ColumnFormat { gifti, mgh, curv, text };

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

  /// Of GIFTI: the metadata, and the arrays that hold the columns, without their values.
  GiftiFile gifti;
  /// Of MGH: the axes that the vertices are spread over, and the bytes around the values. The tail
  /// is known once the last column has been read.
  std::array<int, 3> mgh_shape{};
  std::string mgh_header;
  std::string mgh_tail;
  /// Of curv: the surface's triangles.
  std::uint32_t face_count = 0;
  /// Of text: a first column that counts the rows. It is not among the columns.
  std::optional<DataArray> row_numbers;
};

/// Gives the columns of a file in order. Of GIFTI and MGH, only those asked for are in memory.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  const ColumnLayout& layout() const { return layout_; }

  /// Fills `columns` with the next ones, of which there must be enough. Throws InputError.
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

/// Opens GIFTI, MGH, MGZ, a table of text with a row for each vertex, or FreeSurfer's curv format
/// under any name. `vertices` is the count that is expected: it tells a header of numbers from a
/// row of text, and a row of empty cells from a spacer. Throws InputError.
std::unique_ptr<ColumnReader> open_columns(const std::filesystem::path& file,
                                           std::optional<std::size_t> vertices = {});

/// Throws InputError, with the likely cause, unless there is a row for each vertex and the data is
/// not known to be of the other hemisphere.
void require_columns_fit(const std::filesystem::path& file, const ColumnLayout& layout,
                         const Surface& surface);

}  // namespace surfheat
