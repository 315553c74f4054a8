#include "io/hdf5/append_tree.hpp"

#include <utility>

namespace surfheat::hdf5 {

AppendTree::AppendTree(Appender& file, Kind kind, const std::string& first_key)
    : file_(file), kind_(kind), spine_{{.keys = {first_key}}} {
  place(spine_.front(), 0);
}

void AppendTree::append(const std::string& left_key, Address child, const std::string& right_key) {
  std::size_t level = 0;
  for (; spine_[level].children.size() == capacity(); ++level) {
    if (level + 1 == spine_.size()) {
      // The root's entries go to a copy, which becomes its only child.
      Node& copy = spine_[level];
      Node root{.address = copy.address, .keys = {copy.keys.front(), copy.keys.back()}};
      place(copy, level);
      root.children = {copy.address};
      file_.note_move(root.address);
      spine_.push_back(std::move(root));
    }
    Node next{.left = spine_[level].address, .children = {child}, .keys = {left_key, right_key}};
    place(next, level);
    child = spine_[level].right = next.address;
    file_.amend(spine_[level].address, bytes_of(spine_[level], level));
    spine_[level] = std::move(next);
  }
  Node& parent = spine_[level];
  parent.children.push_back(child);
  parent.keys.back() = left_key;
  parent.keys.emplace_back();
  extend_from(level, right_key);
}

void AppendTree::extend(const std::string& right_key) {
  extend_from(0, right_key);
}

void AppendTree::extend_from(std::size_t level, const std::string& right_key) {
  for (; level < spine_.size(); ++level) {
    spine_[level].keys.back() = right_key;
    file_.amend(spine_[level].address, bytes_of(spine_[level], level));
  }
}

std::size_t AppendTree::capacity() const {
  // Twice the library's default K for each kind.
  return kind_ == Kind::names ? 32 : 64;
}

std::string AppendTree::bytes_of(const Node& node, std::size_t level) const {
  std::string bytes = "TREE" + encoded(static_cast<int>(kind_), 1) +
                      encoded(static_cast<int>(level), 1) + encoded(std::ssize(node.children), 2) +
                      encoded(node.left) + encoded(node.right) + node.keys.front();
  const std::size_t full_size = bytes.size() + capacity() * (8 + node.keys.front().size());
  bytes.reserve(full_size);
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    bytes.append(encoded(node.children[i])).append(node.keys[i + 1]);
  }
  bytes.resize(full_size);
  return bytes;
}

void AppendTree::place(Node& node, std::size_t level) {
  node.address = file_.add_node(bytes_of(node, level));
}

}  // namespace surfheat::hdf5
