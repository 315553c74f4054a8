#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5/object.hpp"
#include "mesh/surface.hpp"

namespace surfheat::hdf5 {

/// An array in a file, seen as rows: all dimensions after the first make up one row. Numbers are
/// converted to and from the stored type.
class Dataset : public Object {
 public:
  using Object::Object;

  std::int64_t rows() const;
  std::int64_t columns() const;
  /// Empty unless it holds numbers.
  std::optional<ScalarType> type() const;
  bool holds_text() const;

  /// Throws Error if the file cannot hold that many rows. Reading checks this before it allocates.
  void require_stored(std::int64_t first_row, std::int64_t row_count) const;
  std::vector<double> read(std::int64_t first_row, std::int64_t row_count) const;
  std::vector<std::string> read_text() const;

  void write(std::int64_t first_row, std::span<const double> whole_rows) const;
  void write_integers(std::int64_t first_row, std::span<const std::int64_t> whole_rows) const;

 private:
  friend class Group;

  std::string path() const;
  void write_as(ScalarType type, std::int64_t first_row, const void* values,
                std::int64_t count) const;
  Handle select_rows(std::int64_t first_row, std::int64_t row_count) const;
};

}  // namespace surfheat::hdf5
