#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/mesh/gmsh_content.hpp"
#include "io/text/value_reader.hpp"

namespace surfheat {

/// Reads the values of a Gmsh file in the form that its $MeshFormat states. Throws BadInput.
class GmshScanner {
 public:
  explicit GmshScanner(TextReader& text) : text_(text), values_(text, std::nullopt) {}

  /// Reads the inside of $MeshFormat.
  void read_format();
  /// 2 or 4; 0 before `read_format`.
  int version() const { return version_; }
  bool is_binary() const { return order_.has_value(); }

  /// Counts and names are text even in a binary file, and so is all after them until
  /// `start_values`. Each of the `items` has at least `values` numbers.
  Index count_on_line(std::size_t values, std::string_view items);
  std::string_view name_on_line();

  /// From here on, numbers are bytes if the file is binary.
  void start_values() { values_ = ValueReader(text_, order_); }

  int next_int();
  /// A tag of a node or an element, or a size.
  std::int64_t next_size() { return values_.integer(size_type_); }
  Index next_count(std::size_t values, std::string_view items);
  Vec3 next_point() { return values_.point(ScalarType::float64); }
  const GmshElementType& next_type();

  void pass_ints(std::int64_t count) { pass(count, ScalarType::int32); }
  void pass_reals(std::int64_t count) { pass(count, ScalarType::float64); }
  /// Returns all before `end`, or before the end of the file.
  std::string_view pass_to(std::string_view end);

  /// Reads the inside of $NodeData or $ElementData, which are alike in all versions.
  GmshData read_view();

  [[noreturn]] void fail(const std::string& cause) const { values_.fail(cause); }

 private:
  void pass(std::int64_t count, ScalarType type);

  TextReader& text_;
  ValueReader values_;
  int version_ = 0;
  std::optional<std::endian> order_;
  ScalarType size_type_ = ScalarType::int32;
};

}  // namespace surfheat
