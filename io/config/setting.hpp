#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"
#include "core/vec3.hpp"
#include "io/config/node.hpp"

namespace surfheat::config {

class Names;

/// A checked view of one node of a config. Whatever is not as asked throws BadInput, with the
/// place, the dotted key and what was expected.
///
/// Reading also resolves: defaults are added to the tree, and values are left in their standard
/// form, so that afterwards the tree is the record of what was run.
class Setting {
 public:
  /// The top table.
  explicit Setting(Node& root) : node_(&root) {}

  /// The same, whose numbers may then be formulas of `names`. Those must outlive it and its parts.
  Setting knowing(const Names& names) const;

  const Node& node() const { return *node_; }
  /// Dotted, with list items by index: "probes.0.point".
  const std::string& key() const { return key_; }

  /// Finite, and written with or without a decimal point, as are the next three.
  double number() const;
  double positive() const;
  std::int64_t whole_number() const;
  /// `read` checks each of the three numbers.
  Vec3 vector(double (Setting::*read)() const = &Setting::number) const;

  bool boolean() const;
  /// Never empty.
  std::string text() const;
  std::variant<std::int64_t, std::string> number_or_name() const;

  /// The index of the word among `words`, whatever its letter case.
  std::size_t one_of(std::span<const std::string_view> words) const;

  /// An enumerator, by the words that `names_of` gives for its type.
  template <class Choice>
  Choice choice() const {
    return static_cast<Choice>(one_of(names_of(Choice{})));
  }

  /// The items of a list or an array. Any other value counts as a list of one.
  std::vector<Setting> items() const;

  /// What a table or a list holds; nothing for any other value.
  std::vector<Setting> children() const;

  std::optional<Setting> find(std::string_view name) const;
  /// `meaning` tells the user what to give if it is missing.
  Setting required(std::string_view name, std::string_view meaning) const;
  Setting with_default(std::string_view name, Node::Content content) const;

  /// Records the standard form of what was read.
  void resolve_to(Node::Content content) const;
  /// Records one more item of a list.
  void append(Node::Content content) const;

  [[noreturn]] void fail(std::string_view cause) const;
  /// "expected `what`, not" the value.
  [[noreturn]] void expected(std::string_view what) const;

  /// Runs code that knows nothing of configs, and adds the place and the key to its BadInput.
  template <class Action>
  auto blame(const Action& action) const {
    try {
      return action();
    } catch (const BadInput& error) {
      fail(error.what());
    }
  }

  /// "place: key: `text`", for a notice.
  std::string message(std::string_view text) const;

 private:
  Setting child(Node& node, std::string_view name) const;
  void require_table() const;
  /// NaN for anything but a finite number.
  double finite_value() const;

  Node* node_;
  std::string key_;
  const Names* names_ = nullptr;
};

}  // namespace surfheat::config
