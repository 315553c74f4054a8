#include "io/text/binary.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "core/errors.hpp"

namespace surfheat {

bool holds_exactly(ScalarType type, std::span<const double> values) {
  return visit_scalar_type(type, [&]<class Number>(Number /*zero*/) {
    using Limits = std::numeric_limits<Number>;
    const double beyond = std::ldexp(1.0, Limits::digits);
    return std::ranges::all_of(values, [&](double value) {
      if (Limits::is_integer && !(value >= (Limits::is_signed ? -beyond : 0) && value < beyond)) {
        return false;
      }
      return std::isnan(value) || static_cast<double>(static_cast<Number>(value)) == value;
    });
  });
}

void BinaryReader::require(std::uint64_t count, std::size_t item_size,
                           std::string_view items) const {
  if (item_size > 0 && count > rest_.size() / item_size) {
    throw BadInput(file_, fmt::format("is truncated or corrupt: it claims {} {}, but has room "
                                      "for only {}",
                                      count, items, rest_.size() / item_size));
  }
}

void BinaryReader::fail_at_end() const {
  throw BadInput(file_, "is truncated: it ends in the middle of its data");
}

}  // namespace surfheat
