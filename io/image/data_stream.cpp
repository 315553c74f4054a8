#include "io/image/data_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/errors.hpp"
#include "core/parallel.hpp"

namespace surfheat {
namespace {

constexpr std::size_t trailer_size = 32;

}  // namespace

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
  trailer_ = std::string_view(room.data(), *unpacked).substr(position_ + size, trailer_size);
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
  if (!inflater_) {
    trailer_ = bytes_.substr(position_, trailer_size);
    return bytes_.size() - position_;
  }
  trailer_.resize(trailer_size);
  trailer_.resize(inflater_->read(trailer_));
  return trailer_.size() + inflater_->finish();
}

void DataStream::require_end() {
  const std::size_t surplus = finish();
  if (trailer_ != "\n" && trailer_ != "\r\n") {
    require_length(file_, position_ + surplus, position_);
  }
}

void DataStream::refuse(std::uint64_t available, std::string_view qualifier) const {
  throw BadInput(file_, fmt::format("is truncated, or its header is wrong: {} bytes of data are "
                                    "needed, but it holds {}{}",
                                    expected_end_, qualifier, available));
}

void require_length(const std::filesystem::path& file, std::uint64_t held, std::uint64_t needed) {
  if (held != needed) {
    throw BadInput(
        file, fmt::format("{}: {} bytes of data are needed, but it holds {}",
                          held < needed ? "is truncated, or its header is wrong"
                                        : "is longer than the size and type in its header allow",
                          needed, held));
  }
}

}  // namespace surfheat
