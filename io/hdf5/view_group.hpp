#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/append_tree.hpp"

namespace surfheat::hdf5 {

/// Fills a group that `Group::add_plain_group` made with views: datasets of float64 whose values
/// are in the file already, as a chunk of another.
class ViewGroup {
 public:
  /// Gives the group its index, as for no member. Nobody may read the file before the next commit.
  ViewGroup(Appender& file, Address group);

  /// Where the file ended before that, for a replay.
  static Address origin(const Appender& file, Address group);

  /// Each name must sort after the one before.
  void add(const std::string& name, Address values, std::int64_t rows, std::int64_t columns);

 private:
  /// Returns its offset among the names.
  std::int64_t add_name(const std::string& name);
  /// Moves the names to a block with room for as many again.
  void move_names();
  std::string heap_header() const;
  std::string leaf_bytes() const;

  Appender& file_;
  /// First, since it marks the origin.
  AppendTree leaves_;
  /// The group's local heap: a header, and a block of names.
  Address heap_;
  Address name_block_ = no_address;
  std::int64_t name_block_size_ = 0;
  std::string names_;
  std::int64_t last_name_ = 0;
  /// The last node of members, and its entries.
  Address leaf_ = no_address;
  std::vector<std::string> entries_;
};

}  // namespace surfheat::hdf5
