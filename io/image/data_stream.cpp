#include "io/image/data_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "mesh/input_error.hpp"

namespace surfheat {

DataStream::DataStream(std::filesystem::path file, std::string_view bytes, bool packed)
    : file_(std::move(file)), bytes_(bytes) {
  if (packed) {
    inflater_.emplace(file_, bytes_);
  }
}

void DataStream::expect(std::uint64_t size) {
  expected_end_ = std::max(expected_end_, position_ + size);
  const std::uint64_t most = bytes_.size() * (inflater_ ? max_inflation : 1);
  if (size > most - position_) {
    refuse(most, inflater_ ? "at most " : "");
  }
}

void DataStream::read(std::span<char> out) {
  expect(out.size());
  const std::size_t size =
      inflater_ ? inflater_->read(out) : bytes_.copy(out.data(), out.size(), position_);
  position_ += size;
  if (size < out.size()) {
    refuse(position_, "");
  }
}

std::string DataStream::take(std::size_t size) {
  expect(size);
  std::string bytes(size, '\0');
  read(bytes);
  return bytes;
}

void DataStream::skip(std::uint64_t size) {
  constexpr std::uint64_t block = 1 << 16;
  expect(size);
  while (size > 0) {
    size -= take(std::min(size, block)).size();
  }
}

std::size_t DataStream::finish() {
  return inflater_ ? inflater_->finish() : bytes_.size() - position_;
}

void DataStream::finish(Notices& notices) {
  constexpr std::size_t line_end = 2;
  if (const std::size_t surplus = finish(); surplus > line_end) {
    notices.warn(fmt::format(
        "{}: {} bytes after the last voxel are ignored; check the size and type in its header",
        file_.string(), surplus));
  }
}

void DataStream::refuse(std::uint64_t available, std::string_view qualifier) const {
  throw InputError(file_, fmt::format("is truncated, or its header is wrong: {} bytes of data are "
                                      "needed, but it holds {}{}",
                                      expected_end_, qualifier, available));
}

}  // namespace surfheat
