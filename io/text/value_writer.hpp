#pragma once

#include <bit>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "io/text/binary.hpp"

namespace surfheat {

/// Appends rows of numbers to a string, as bytes or as the shortest words that read back exactly.
class ValueWriter {
 public:
  /// Without a byte order the numbers are words.
  ValueWriter(std::string& out, std::optional<std::endian> order) : out_(&out), order_(order) {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  ValueWriter& put(Number value) {
    if (order_) {
      BinaryWriter(*out_, *order_).write(value);
    } else {
      char word[32];
      char* end = std::to_chars(word, word + sizeof word - 1, value).ptr;
      *end = ' ';
      out_->append(word, end + 1 - word);
    }
    return *this;
  }

  /// An integer type must be able to hold `value`.
  ValueWriter& put(double value, ScalarType type) {
    visit_scalar_type(type, [&](auto zero) { put(static_cast<decltype(zero)>(value)); });
    return *this;
  }

  /// `type` is that of the bytes. Words keep all their digits.
  ValueWriter& put(const Vec3& point, ScalarType type = ScalarType::float64) {
    const ScalarType kept = order_ ? type : ScalarType::float64;
    return put(point.x, kept).put(point.y, kept).put(point.z, kept);
  }

  ValueWriter& put(const Triangle& triangle) {
    return put(triangle[0]).put(triangle[1]).put(triangle[2]);
  }

  ValueWriter& text(std::string_view text) {
    out_->append(text);
    return *this;
  }

  /// Ends a row of words. Rows of bytes have no end mark.
  ValueWriter& end_row() {
    if (!order_ && out_->ends_with(' ')) {
      out_->back() = '\n';
    }
    return *this;
  }

 private:
  std::string* out_;
  std::optional<std::endian> order_;
};

}  // namespace surfheat
