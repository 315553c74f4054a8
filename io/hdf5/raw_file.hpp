#pragma once

// Reads the oldest forms of the HDF5 File Format Specification, in which surfheat writes, without
// the library. No damage can crash it or make it loop, so it needs no child process and no lock.

#include <fcntl.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace surfheat::hdf5 {

/// Of a byte in the file.
using Address = std::int64_t;
inline constexpr Address no_address = -1;

/// The low `size` bytes of `value`, as HDF5 stores its own numbers.
std::string encoded(std::int64_t value, int size = 8);

/// The kinds of message in an object's header.
enum class Message : std::uint8_t {
  dataspace = 1,
  datatype = 3,
  layout = 8,
  attribute = 12,
  continuation = 16,
  symbol_table = 17
};

/// A layout message of version 3, for chunks: the version, the class, the rank plus one, the
/// index's address, and four bytes each for a chunk's extents and for the size of a value.
namespace chunked_layout {
inline constexpr int version_and_class = 0x0203;
inline constexpr Address rank_field = 2;
inline constexpr Address index_field = 3;
inline constexpr Address extent_fields = 11;
}  // namespace chunked_layout

/// Everything here throws Error, also for a sound file in other forms.
class RawFile {
 public:
  explicit RawFile(const std::filesystem::path& file, int access = O_RDONLY);
  ~RawFile();
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;

  /// Differs once another file has been renamed into its place.
  std::uint64_t inode() const;
  std::int64_t number_at(Address address, int size = 8) const;
  /// Where the first such message of the object's header has its body.
  Address find(Address object, Message message) const;
  /// Where the object's only attribute has its value.
  Address attribute_value(Address object) const;
  /// Where the file says that it ends.
  Address stated_end() const;

  /// The root group's first attribute, which must be an int64 of that name. None without any.
  std::optional<std::int64_t> root_attribute(std::string_view name) const;
  /// The dataset's chunk that starts at `first_row`, as it is stored. It must fill `bytes`.
  void read_chunk(Address dataset, std::int64_t first_row, std::span<std::byte> bytes) const;

 protected:
  /// In the superblock, of version 0.
  static constexpr Address end_of_file = 40;

  static std::int64_t rounded_up(std::int64_t value, std::int64_t unit);
  static void require_known_layout(bool holds);
  [[noreturn]] static void throw_system_error();

  int descriptor_;

 private:
  void read(Address address, std::span<std::byte> bytes) const;
  std::string bytes_at(Address address, std::size_t size) const;
  /// As `find`, or `no_address`.
  Address look_for(Address object, Message message) const;
};

}  // namespace surfheat::hdf5
