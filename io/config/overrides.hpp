#pragma once

#include <string>
#include <string_view>

#include "io/config/node.hpp"

namespace surfheat::config {

/// Where a key or a value was written, outside the config's own tables.
struct Origin {
  /// For the nodes that it adds.
  std::string place;
  /// What its errors start with.
  std::string subject;

  /// Throws BadInput.
  [[noreturn]] void fail(std::string_view cause) const;
};

struct Target {
  Node* node;
  /// The same however the key was spelled: list items by index, and a dot after each part.
  std::string path;

  void set(Node value) const;
};

/// The node at a key, which is added if it is missing. The key is dotted, with list items by `name`
/// or by index from 0, and with "quotes" round a name that holds a dot.
Target find_target(Node& root, std::string_view key, const Origin& origin);

/// A key that is written in any letter case, as `root` spells it.
std::string in_own_letter_case(Node& root, std::string_view key);

/// `text` is TOML, or else a string.
Node parse_value(std::string_view text, const Origin& origin);

/// Applies "KEY=VALUE", and returns the key's `Target::path`. Throws BadInput.
std::string apply_override(Node& root, std::string_view assignment);
std::string apply_override(Node& root, std::string_view key, Node value);

}  // namespace surfheat::config
