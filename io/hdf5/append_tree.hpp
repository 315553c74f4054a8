#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/hdf5/appender.hpp"

namespace surfheat::hdf5 {

/// One of HDF5's B-trees, of version 1, that grows only at its right end. A full node is never
/// split: the next entry starts a new one. So no entry moves, and all earlier ones can be found
/// whichever of the changes have been made.
class AppendTree {
 public:
  enum class Kind : std::uint8_t { names, chunks };

  /// Makes an empty tree. Each child lies between two keys, which all have this one's size.
  AppendTree(Appender& file, Kind kind, const std::string& first_key);

  /// It never moves.
  Address root() const { return spine_.back().address; }

  /// A child from `left_key`, which replaces the last right key, up to `right_key`.
  void append(const std::string& left_key, Address child, const std::string& right_key);
  /// Lets the last child reach further.
  void extend(const std::string& right_key);

 private:
  struct Node {
    Address address = no_address;
    Address left = no_address;
    Address right = no_address;
    std::vector<Address> children;
    /// One more than the children.
    std::vector<std::string> keys;
  };

  std::size_t capacity() const;
  std::string bytes_of(const Node& node, std::size_t level) const;
  /// Gives the node its place in the file.
  void place(Node& node, std::size_t level);
  void extend_from(std::size_t level, const std::string& right_key);

  Appender& file_;
  Kind kind_;
  /// The last node of each level, from the leaf to the root.
  std::vector<Node> spine_;
};

}  // namespace surfheat::hdf5
