#pragma once

#include <bit>
#include <filesystem>
#include <span>
#include <string>

#include "io/mesh/gifti_file.hpp"
#include "io/text/input_file.hpp"
#include "io/text/xml.hpp"

namespace surfheat {

/// An array's numbers, decoded but not yet widened to doubles.
struct GiftiValues {
  std::string bytes;
  ScalarType type = ScalarType::float32;
  std::endian order = std::endian::native;
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool is_column_major = false;

  /// `values` has room for `rows`.
  void copy_column(std::size_t column, std::span<double> values) const;
};

/// Leaves each array's values in the file until they are asked for. All calls throw BadInput.
class GiftiReader {
 public:
  explicit GiftiReader(const std::filesystem::path& file);

  /// All but the values.
  const GiftiFile& outline() const { return outline_; }
  std::size_t rows(std::size_t array) const;
  /// Threads may call it side by side.
  GiftiValues values(std::size_t array) const;

 private:
  InputFile file_;
  /// Its children are the arrays.
  XmlElement root_;
  GiftiFile outline_;
};

/// The LabelTable in an element of GIFTI or CIFTI. Empty if there is none.
std::vector<LabelName> label_table_of(const XmlElement& parent);

/// Throws BadInput.
GiftiFile read_gifti_file(const std::filesystem::path& file);

}  // namespace surfheat
