#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/text/binary.hpp"
#include "io/text/text_reader.hpp"

namespace surfheat {

/// Reads a run of numbers that a format stores either as words or as bytes, from where a TextReader
/// stands. Afterwards that reader stands behind them.
class ValueReader {
 public:
  /// Without a byte order the numbers are words.
  ValueReader(TextReader& text, std::optional<std::endian> order);

  bool is_binary() const { return binary_.has_value(); }

  /// `type` is that of the bytes. A word keeps all its digits.
  double number(ScalarType type) { return binary_ ? from_bytes(type) : text_->number(); }
  std::int64_t integer(ScalarType type);

  /// Three finite coordinates.
  Vec3 point(ScalarType type);

  /// A count that the file states, once it is known to be in range and to leave room for that many
  /// `items` (a plural) of at least `values` numbers and `bytes` bytes each.
  Index checked_count(std::int64_t count, std::size_t values, std::size_t bytes,
                      std::string_view items) const;

  /// Throws unless `vertex` is in [0, vertex_count).
  Index checked_vertex(std::int64_t vertex, Index vertex_count) const;

  /// Throws unless the point is finite.
  Vec3 checked_point(const Vec3& point) const;

  /// Throws a BadInput with the file and the line, or the byte.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  double from_bytes(ScalarType type) {
    const std::size_t left = binary_->rest().size();
    const double value = binary_->read(type);
    text_->move_to(text_->position() + left - binary_->rest().size());
    return value;
  }

  TextReader* text_;
  std::optional<BinaryReader> binary_;
};

}  // namespace surfheat
