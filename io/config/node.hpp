#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "io/config/held_input.hpp"

namespace surfheat::config {

/// A config as a plain tree, free of any parser's types.
struct Node {
  struct List {};
  struct Table {};
  struct Date {};
  using Content = std::variant<Table, List, bool, std::int64_t, double, std::string, Date>;

  Content content;
  /// Its key, if it is in a table.
  std::string name;
  /// "liver.toml:12", or `override_place`. A default has the place of its table.
  std::string place;
  /// The characters of an override without quotes: `2024` may be meant as a folder's name.
  std::string as_typed;
  /// In the file's order. A list, so that adding a default moves no other node.
  std::list<Node> children;
  /// For a value from another file than the config: the folder that a path in it starts from.
  std::optional<std::string> folder;
  /// If it is set, the content is its name.
  Held held;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(content);
  }

  /// The child with that key, or null.
  Node* find(std::string_view key) {
    for (Node& child : children) {
      if (child.name == key) {
        return &child;
      }
    }
    return nullptr;
  }
};

inline constexpr std::string_view override_place = "--set";

/// Turns a node that holds an array into a list of its numbers, or of its rows. Throws BadInput if
/// they are too many for any list of a config.
void spell_out_array(Node& node);

}  // namespace surfheat::config
