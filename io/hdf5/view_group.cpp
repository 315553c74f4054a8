#include "io/hdf5/view_group.hpp"

#include <fmt/core.h>

#include <bit>

namespace surfheat::hdf5 {
namespace {

constexpr std::int64_t heap_header_size = 32;
/// Twice the library's default K.
constexpr std::size_t leaf_capacity = 8;
constexpr std::size_t entry_size = 40;
/// With the zero that ends it.
constexpr std::int64_t name_size = 16;

std::string padded(std::string bytes) {
  bytes.resize((bytes.size() + 7) / 8 * 8);
  return bytes;
}

std::string message(Message type, const std::string& body) {
  const std::string whole = padded(body);
  return encoded(static_cast<int>(type), 2) + encoded(std::ssize(whole), 2) + encoded(0, 4) + whole;
}

/// IEEE 754's: the class, the byte order with the sign's place, the size, the bits in use, the
/// places and sizes of exponent and mantissa, and the bias.
std::string float64_type() {
  constexpr int order = std::endian::native == std::endian::big ? 1 : 0;
  return encoded(0x11, 1) + encoded(0x3F20 + order, 3) + encoded(8, 4) + encoded(0, 2) +
         encoded(64, 2) + encoded(52, 1) + encoded(11, 1) + encoded(0, 1) + encoded(52, 1) +
         encoded(1023, 4);
}

std::string view_header(Address values, std::int64_t rows, std::int64_t columns) {
  constexpr int contiguous_version_3 = 0x0103;
  const std::string shape = encoded(1, 1) + encoded(columns > 1 ? 2 : 1, 7) + encoded(rows) +
                            (columns > 1 ? encoded(columns) : "");
  const std::string messages =
      message(Message::dataspace, shape) + message(Message::datatype, float64_type()) +
      message(Message::layout,
              encoded(contiguous_version_3, 2) + encoded(values) + encoded(8 * rows * columns));
  // The version, the count of messages, that of links to it, and the size.
  return encoded(1, 2) + encoded(3, 2) + encoded(1, 4) + encoded(std::ssize(messages)) + messages;
}

}  // namespace

ViewGroup::ViewGroup(Appender& file, Address group, std::int64_t set_size, std::int64_t room)
    : file_(file),
      leaves_(file, AppendTree::Kind::names, encoded(0)),
      heap_(file.add_node(std::string(heap_header_size, '\0'))),
      set_size_(set_size) {
  write_names(name_size * (room + 1));
  file.put(file.find(group, Message::symbol_table), encoded(leaves_.root()) + encoded(heap_));
}

Address ViewGroup::origin(const Appender& file, Address group) {
  return file.number_at(file.find(group, Message::symbol_table));
}

std::string ViewGroup::name(std::size_t set, std::size_t member) {
  return fmt::format("{:09}_{:05}", set, member);
}

void ViewGroup::add(Address values, std::int64_t rows, std::int64_t columns) {
  const std::string header = view_header(values, rows, columns);
  const Address view = file_.allocate(std::ssize(header));
  file_.put(view, header);

  const std::string last_key = encoded(last_name_);
  last_name_ = next_name_;
  next_name_ += name_size;
  if (next_name_ > name_block_size_) {
    write_names(2 * next_name_);
    file_.note_move(heap_);
  }
  if (entries_.size() == leaf_capacity) {
    entries_.clear();
  }
  entries_.push_back(encoded(last_name_) + encoded(view));
  entries_.back().resize(entry_size);
  const std::string leaf = leaf_bytes();
  if (entries_.size() == 1) {
    leaf_ = file_.add_node(leaf);
    leaves_.append(last_key, leaf_, encoded(last_name_));
  } else {
    file_.amend(leaf_, leaf);
    leaves_.extend(encoded(last_name_));
  }
}

void ViewGroup::write_names(std::int64_t block_size) {
  std::string names(8, '\0');
  for (std::int64_t i = 0; std::ssize(names) + name_size <= block_size; ++i) {
    names += name(i / set_size_, i % set_size_) + '\0';
  }
  name_block_size_ = block_size;
  name_block_ = file_.allocate(block_size);
  file_.put(name_block_, names);
  file_.amend(heap_, heap_header());
}

std::string ViewGroup::heap_header() const {
  constexpr int no_free_list = 1;
  return "HEAP" + encoded(0, 4) + encoded(name_block_size_) + encoded(no_free_list) +
         encoded(name_block_);
}

std::string ViewGroup::leaf_bytes() const {
  std::string bytes = "SNOD" + encoded(1, 2) + encoded(std::ssize(entries_), 2);
  const std::size_t full_size = bytes.size() + leaf_capacity * entry_size;
  for (const std::string& entry : entries_) {
    bytes += entry;
  }
  bytes.resize(full_size);
  return bytes;
}

}  // namespace surfheat::hdf5
