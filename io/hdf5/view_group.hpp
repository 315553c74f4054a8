#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/append_tree.hpp"

namespace surfheat::hdf5 {

/// Fills a group in HDF5's oldest form with views: datasets of float64 whose values are in the file
/// already, as a chunk of another. They come in sets, and are named by number.
class ViewGroup {
 public:
  /// Gives the group its index, as for no member, at the start of a replay. The names need not move
  /// before there are more than `room`.
  ViewGroup(Appender& file, Address group, std::int64_t set_size, std::int64_t room);

  /// Where the file ended before that, for a replay.
  static Address origin(const Appender& file, Address group);

  /// Names sort in the order of adding.
  static std::string name(std::size_t set, std::size_t member);

  void add(Address values, std::int64_t rows, std::int64_t columns);

 private:
  /// A new block, filled with the names of the views so far and of those to come. So a search meets
  /// no entry without its name, whatever a power cut has lost.
  void write_names(std::int64_t block_size);
  std::string heap_header() const;
  std::string leaf_bytes() const;

  Appender& file_;
  /// First, since it marks the origin.
  AppendTree leaves_;
  /// The group's local heap: a header, and a block of names.
  Address heap_;
  Address name_block_ = no_address;
  std::int64_t name_block_size_ = 0;
  std::int64_t set_size_;
  /// Offsets in the block. The empty name comes first, as the first key.
  std::int64_t last_name_ = 0;
  std::int64_t next_name_ = 8;
  /// The last node of members, and its entries.
  Address leaf_ = no_address;
  std::vector<std::string> entries_;
};

}  // namespace surfheat::hdf5
