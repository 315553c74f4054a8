#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/text/input_file.hpp"

namespace surfheat {

/// Whether the bytes start as a gzip file does.
bool is_gzip(std::string_view bytes);

/// Deflate cannot pack more than this many bytes into one: a bound on what a header may claim.
inline constexpr std::size_t max_inflation = 1032;

/// Unpacks gzip (of one member or several) or zlib data piece by piece. Data that is cut short,
/// damaged or fails its checksum throws a BadInput that names `file`.
class Inflater {
 public:
  /// `packed` must outlive the inflater.
  Inflater(std::filesystem::path file, std::string_view packed);
  /// The same for a whole file, of which only a block is in memory at a time.
  explicit Inflater(const InputFile& packed);
  ~Inflater();
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  /// Fills `out` and returns its size, or less once the data has ended.
  std::size_t read(std::span<char> out);

  /// Passes over what is left, which verifies the checksum. Returns how many bytes that was.
  std::size_t finish();

 private:
  struct Stream;

  void refill();

  std::filesystem::path file_;
  const InputFile* source_ = nullptr;
  std::string block_;
  std::size_t block_start_ = 0;
  std::string_view packed_;
  std::unique_ptr<Stream> stream_;
  bool ended_ = false;
};

/// Unpacks into `room`, a few times as fast as an Inflater, and returns how many bytes that gave.
/// Returns nothing, with `room` spoilt, if they do not fit, or if the data has several members or
/// any fault. An Inflater can then read it, or tell what is wrong.
std::optional<std::size_t> inflate_at_once(std::string_view packed, std::span<char> room);

/// All that `packed` holds, as an Inflater gives it. More than `most` bytes are refused.
std::string inflated(const std::filesystem::path& file, std::string_view packed,
                     std::size_t most = SIZE_MAX);

/// The whole file, unpacked if its name ends in ".gz" and it is gzip. Throws BadInput, also if it
/// unpacks to more than both 100 MB and 100 times its size.
std::string read_unpacked(const std::filesystem::path& file);

enum class DeflateWrapper { gzip, zlib };

/// Packed for speed rather than size.
std::string deflated(std::string_view bytes, DeflateWrapper wrapper);

}  // namespace surfheat
