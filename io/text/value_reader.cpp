#include "io/text/value_reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "core/errors.hpp"

namespace surfheat {

ValueReader::ValueReader(TextReader& text, std::optional<std::endian> order) : text_(&text) {
  if (order) {
    binary_.emplace(text.file(), text.rest(), *order);
  }
}

std::int64_t ValueReader::integer(ScalarType type) {
  if (!binary_) {
    return text_->integer();
  }
  const double value = from_bytes(type);
  if (!(std::abs(value) <= 0x1p53) || (!is_integer(type) && value != std::trunc(value))) {
    fail(fmt::format("expected a count or an index, but found {}", value));
  }
  return static_cast<std::int64_t>(value);
}

Vec3 ValueReader::point(ScalarType type) {
  return checked_point({number(type), number(type), number(type)});
}

Index ValueReader::checked_count(std::int64_t count, std::size_t values, std::size_t bytes,
                                 std::string_view items) const {
  // A word takes a digit and a blank at least.
  const std::size_t least = std::max<std::size_t>(binary_ ? bytes : 2 * values, 1);
  const std::size_t room = (text_->rest().size() + (binary_ ? 0 : 1)) / least;
  if (count < 0 || std::cmp_greater(count, room)) {
    fail(fmt::format("it claims {} {}, but has no room for them: it is truncated or corrupt", count,
                     items));
  }
  if (count > std::numeric_limits<Index>::max()) {
    fail(fmt::format("it has {} {}, and the limit is {}", count, items,
                     std::numeric_limits<Index>::max()));
  }
  return static_cast<Index>(count);
}

Index ValueReader::checked_vertex(std::int64_t vertex, Index vertex_count) const {
  if (vertex < 0 || vertex >= vertex_count) {
    fail(fmt::format("vertex index {} is out of range: there are {} vertices, counted from 0",
                     vertex, vertex_count));
  }
  return static_cast<Index>(vertex);
}

Vec3 ValueReader::checked_point(const Vec3& point) const {
  if (!is_finite(point)) {
    fail(fmt::format("a coordinate is NaN or infinite: ({}, {}, {})", point.x, point.y, point.z));
  }
  return point;
}

void ValueReader::fail(const std::string& cause) const {
  if (binary_) {
    throw BadInput(text_->file(), fmt::format("byte {}: {}", text_->position(), cause));
  }
  text_->fail(cause);
}

}  // namespace surfheat
