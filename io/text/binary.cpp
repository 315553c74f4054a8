#include "io/text/binary.hpp"

#include <fmt/format.h>

#include "mesh/input_error.hpp"

namespace surfheat {

void BinaryReader::require(std::uint64_t count, std::size_t item_size,
                           std::string_view items) const {
  if (item_size > 0 && count > rest_.size() / item_size) {
    throw InputError(file_, fmt::format("is truncated or corrupt: it claims {} {}, but has room "
                                        "for only {}",
                                        count, items, rest_.size() / item_size));
  }
}

void BinaryReader::fail_at_end() const {
  throw InputError(file_, "is truncated: it ends in the middle of its data");
}

}  // namespace surfheat
