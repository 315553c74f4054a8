#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/text/gzip.hpp"

namespace surfheat {

/// An image's bytes in order, unpacked on the way if need be. Asking for more than there is throws
/// a BadInput that names the file, where ITK's readers would fill in zeros.
class DataStream {
 public:
  /// `bytes` must outlive the stream. Packed means gzip or zlib.
  DataStream(std::filesystem::path file, std::string_view bytes, bool packed);

  const std::filesystem::path& file() const { return file_; }

  /// Throws if `size` more bytes cannot possibly follow. Call it before allocating for them.
  void expect(std::uint64_t size);

  void read(std::span<char> out);
  std::string take(std::size_t size);
  void skip(std::uint64_t size);

  /// How many bytes `read_last` needs beyond those that it reads.
  std::size_t spare_room() const;

  /// Reads `size` bytes to the start of `room`, and may spoil the rest of it. On packed data it is
  /// quicker than `read`. Only `finish` may follow.
  void read_last(std::size_t size, std::span<char> room);

  /// Verifies the checksum, if there is one. Returns how many bytes were left unread.
  std::size_t finish();

  /// The same where at most a line's end may follow the voxels: a surplus means a wrong header.
  void require_end();

  /// The first few of the bytes that were left unread, once the stream is finished.
  std::string_view trailer() const { return trailer_; }

 private:
  [[noreturn]] void refuse(std::uint64_t available, std::string_view qualifier) const;

  std::filesystem::path file_;
  std::string_view bytes_;
  std::optional<Inflater> inflater_;
  std::uint64_t position_ = 0;
  std::uint64_t expected_end_ = 0;
  /// Set once all the data has been unpacked and verified.
  std::optional<std::size_t> unpacked_size_;
  std::string trailer_;
};

/// Throws BadInput unless the data has as many bytes as its header asks for.
void require_length(const std::filesystem::path& file, std::uint64_t held, std::uint64_t needed);

}  // namespace surfheat
