#include "io/image/data_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/parallel.hpp"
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
  if (!inflater_) {
    parallel_chunks(out.size(), std::size_t{1} << 20, [&](std::size_t begin, std::size_t end) {
      bytes_.copy(&out[begin], end - begin, position_ + begin);
    });
  } else if (const std::size_t size = inflater_->read(out); size < out.size()) {
    refuse(position_ + size, "");
  }
  position_ += out.size();
}

std::size_t DataStream::spare_room() const {
  // The data is unpacked again from its start, and with any tags that follow the voxels.
  constexpr std::size_t tags = 1 << 16;
  return inflater_ ? position_ + tags : 0;
}

void DataStream::read_last(std::size_t size, std::span<char> room) {
  expect(size);
  const auto unpacked = inflater_ ? inflate_at_once(bytes_, room) : std::nullopt;
  if (!unpacked || *unpacked < position_ + size) {
    read(room.first(size));
    return;
  }
  if (position_ > 0) {
    std::memmove(room.data(), room.data() + position_, size);
  }
  position_ += size;
  unpacked_size_ = unpacked;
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
  if (unpacked_size_) {
    return *unpacked_size_ - position_;
  }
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
