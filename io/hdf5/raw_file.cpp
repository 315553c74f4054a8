#include "io/hdf5/raw_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "io/hdf5/error.hpp"

namespace surfheat::hdf5 {
namespace {

/// With the superblock's version.
constexpr std::string_view signature{"\x89HDF\r\n\x1a\n\0", 9};
/// In the superblock.
constexpr Address root_header = 64;

std::int64_t decoded(std::string_view bytes, std::size_t start, std::size_t size = 8) {
  std::uint64_t value = 0;
  for (std::size_t i = size; i-- > 0;) {
    value = value << 8U | static_cast<unsigned char>(bytes.at(start + i));
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace

std::string encoded(std::int64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i, value >>= 8) {
    bytes += static_cast<char>(value & 0xFF);
  }
  return bytes;
}

RawFile::RawFile(const std::filesystem::path& file, int access)
    : descriptor_(open(file.c_str(), access | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    throw_system_error();
  }
  try {
    require_known_layout(bytes_at(0, signature.size()) == signature);
  } catch (const Error&) {
    close(descriptor_);
    throw;
  }
}

RawFile::~RawFile() {
  close(descriptor_);
}

std::uint64_t RawFile::inode() const {
  struct stat facts{};
  if (fstat(descriptor_, &facts) != 0) {
    throw_system_error();
  }
  return facts.st_ino;
}

std::int64_t RawFile::number_at(Address address, int size) const {
  return decoded(bytes_at(address, size), 0, size);
}

Address RawFile::find(Address object, Message message) const {
  const Address body = look_for(object, message);
  require_known_layout(body != no_address);
  return body;
}

Address RawFile::attribute_value(Address object) const {
  const Address body = find(object, Message::attribute);
  require_known_layout(number_at(body, 1) == 1);
  // It follows the name, the type and the shape.
  Address value = body + 8;
  for (const Address size : {body + 2, body + 4, body + 6}) {
    value += rounded_up(number_at(size, 2), 8);
  }
  return value;
}

Address RawFile::stated_end() const {
  return number_at(end_of_file);
}

std::optional<std::int64_t> RawFile::root_attribute(std::string_view name) const {
  const Address root = number_at(root_header);
  const Address body = look_for(root, Message::attribute);
  if (body == no_address) {
    return std::nullopt;
  }
  std::string start(name);
  start.resize(rounded_up(std::ssize(name) + 1, 8));
  // The type: an integer, signed and little-endian, of eight bytes.
  start += encoded(0x0810, 4) + encoded(8, 4);
  require_known_layout(bytes_at(body + 8, start.size()) == start);
  return number_at(attribute_value(root));
}

void RawFile::read_chunk(Address dataset, std::int64_t first_row,
                         std::span<std::byte> bytes) const {
  const Address layout = find(dataset, Message::layout);
  require_known_layout(number_at(layout, 2) == chunked_layout::version_and_class);
  // A key, with the chunk's size, a mask of filters and its offsets; and then the child's address.
  const std::size_t entry_size = 16 + 8 * number_at(layout + chunked_layout::rank_field, 1);
  constexpr Address node_header_size = 24;
  Address node = number_at(layout + chunked_layout::index_field);
  std::string entry;
  for (std::int64_t level = decoded(bytes_at(node, 8), 5, 1); level >= 0; --level) {
    const std::string header = bytes_at(node, 8);
    require_known_layout(header.starts_with("TREE\1" + encoded(level, 1)));
    const std::string all = bytes_at(node + node_header_size, decoded(header, 6, 2) * entry_size);
    entry.clear();
    for (std::size_t at = 0; at < all.size() && decoded(all, at + 8) <= first_row;
         at += entry_size) {
      entry.assign(all, at, entry_size);
    }
    require_known_layout(!entry.empty());
    node = decoded(entry, entry_size - 8);
  }
  require_known_layout(decoded(entry, 0) == std::ssize(bytes) && decoded(entry, 8) == first_row &&
                       node >= 0 && node <= stated_end());
  read(node, bytes);
}

std::int64_t RawFile::rounded_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

void RawFile::require_known_layout(bool holds) {
  if (!holds) {
    throw Error("it is not laid out as surfheat left it");
  }
}

void RawFile::throw_system_error() {
  throw Error(std::generic_category().message(errno));
}

void RawFile::read(Address address, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), address);
    require_known_layout(count > 0);
    address += count;
    bytes = bytes.subspan(count);
  }
}

std::string RawFile::bytes_at(Address address, std::size_t size) const {
  std::string bytes(size, '\0');
  read(address, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

Address RawFile::look_for(Address object, Message message) const {
  require_known_layout(number_at(object, 1) == 1);
  const std::int64_t count = number_at(object + 2, 2);
  std::int64_t seen = 0;
  std::vector<std::pair<Address, std::int64_t>> blocks{{object + 16, number_at(object + 8, 4)}};
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    const auto [start, size] = blocks[block];
    for (Address at = start; at - start < size && seen++ < count; at += 8 + number_at(at + 2, 2)) {
      const std::int64_t type = number_at(at, 2);
      if (type == static_cast<int>(message)) {
        return at + 8;
      }
      if (type == static_cast<int>(Message::continuation)) {
        blocks.emplace_back(number_at(at + 8), number_at(at + 16));
      }
    }
  }
  return no_address;
}

}  // namespace surfheat::hdf5
