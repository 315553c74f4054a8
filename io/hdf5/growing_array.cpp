#include "io/hdf5/growing_array.hpp"

#include <algorithm>

#include "io/hdf5/error.hpp"

namespace surfheat::hdf5 {
namespace {

using chunked_layout::extent_fields;
using chunked_layout::index_field;
using chunked_layout::rank_field;

int rank_of(const Appender& file, Address layout) {
  const std::int64_t rank = file.number_at(layout + rank_field, 1) - 1;
  if (file.number_at(layout, 2) != chunked_layout::version_and_class || rank < 1 || rank > 2 ||
      file.number_at(layout + extent_fields, 4) == 0) {
    throw Error("one of its arrays cannot grow");
  }
  return static_cast<int>(rank);
}

}  // namespace

GrowingArray::GrowingArray(Appender& file, Address dataset)
    : file_(file),
      layout_(file.find(dataset, Message::layout)),
      row_count_(file.find(dataset, Message::dataspace) + 8),
      rank_(rank_of(file, layout_)),
      chunk_rows_(file.number_at(layout_ + extent_fields, 4)),
      columns_(rank_ == 2 ? file.number_at(layout_ + extent_fields + 4, 4) : 1),
      value_bytes_(file.number_at(layout_ + extent_fields + Address{4} * rank_, 4)),
      chunks_(file, AppendTree::Kind::chunks, key(0, 0)) {
  file.put(layout_ + index_field, encoded(chunks_.root()));
  file.amend(row_count_, encoded(0));
}

Address GrowingArray::append(std::int64_t count, std::string_view bytes) {
  const bool is_one_chunk = count == chunk_rows_ && rows_ % chunk_rows_ == 0;
  const std::int64_t chunk_bytes = chunk_rows_ * row_bytes();
  while (count > 0) {
    const std::int64_t used = rows_ % chunk_rows_;
    const std::int64_t taken = std::min(count, chunk_rows_ - used);
    if (used == 0) {
      last_chunk_ = file_.allocate(chunk_bytes);
      chunks_.append(key(rows_, chunk_bytes), last_chunk_, key(rows_ + chunk_rows_, 0));
    }
    const std::string_view part = bytes.substr(0, taken * row_bytes());
    file_.put(last_chunk_ + used * row_bytes(), part);
    bytes.remove_prefix(part.size());
    rows_ += taken;
    count -= taken;
  }
  file_.amend(row_count_, encoded(rows_));
  return is_one_chunk ? last_chunk_ : no_address;
}

// The chunk's size, a mask of filters, and its offset along each axis and within a value.
std::string GrowingArray::key(std::int64_t first_row, std::int64_t chunk_bytes) const {
  return encoded(chunk_bytes, 4) + encoded(0, 4) + encoded(first_row) +
         std::string(std::size_t{8} * rank_, '\0');
}

}  // namespace surfheat::hdf5
