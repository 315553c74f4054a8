#include "io/config/overrides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/config/toml.hpp"

namespace surfheat::config {
namespace {

/// The trimmed pieces between those separators that are not in double quotes.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    quoted = quoted != (text[i] == '"');
    if (text[i] == separator && !quoted) {
      pieces.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  pieces.push_back(trimmed(text.substr(start)));
  return pieces;
}

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// What a word that is not TOML means: `True` and `.5` are plain enough, and the rest is text.
Node::Content meaning_of_word(std::string_view word) {
  const std::string lowered = lower_case(word);
  if (lowered == "true" || lowered == "false") {
    return lowered == "true";
  }
  if (const std::optional<double> number = parse_whole_text<double>(word)) {
    return *number;
  }
  return std::string(word);
}

std::optional<std::string> name_of_item(Node& item) {
  const Node* name = item.find("name");
  if (name == nullptr || !name->is<std::string>()) {
    return std::nullopt;
  }
  return std::get<std::string>(name->content);
}

Node& item_of(Node& list, std::string_view key, const Origin& origin) {
  std::vector<std::string> labels;
  Node* by_index = nullptr;
  for (Node& item : list.children) {
    const std::optional<std::string> name = name_of_item(item);
    if (name == key) {
      return item;
    }
    const std::string index = std::to_string(labels.size());
    by_index = index == key ? &item : by_index;
    labels.push_back(name ? fmt::format("{} ({})", index, *name) : index);
  }
  if (by_index == nullptr) {
    origin.fail(labels.empty() ? "the list is empty: set it as a whole"
                               : fmt::format("the list has no item '{}', only {}", key,
                                             fmt::join(labels, ", ")));
  }
  return *by_index;
}

Node& child_of(Node& parent, std::string_view key, const Origin& origin) {
  if (parent.is<Node::List>()) {
    return item_of(parent, key, origin);
  }
  if (!parent.is<Node::Table>()) {
    origin.fail(fmt::format("'{}' is a single value, with no '{}' in it: set it as a whole",
                            parent.name, key));
  }
  if (Node* child = parent.find(key)) {
    return *child;
  }
  return parent.children.emplace_back(Node{.name = std::string(key), .place = origin.place});
}

/// Null if there is none. Else `spelling` becomes its name, or its index if `word` is that.
Node* child_in_any_case(Node& parent, std::string_view word, std::string& spelling) {
  Node* found = nullptr;
  std::size_t index = 0;
  for (Node& child : parent.children) {
    std::string name = child.name;
    if (const std::string place = std::to_string(index++); parent.is<Node::List>()) {
      name = word == place ? place : name_of_item(child).value_or(place);
    }
    if (name == word || (found == nullptr && lower_case(name) == lower_case(word))) {
      found = &child;
      spelling = name;
    }
  }
  return found;
}

}  // namespace

void Origin::fail(std::string_view cause) const {
  constexpr std::size_t max_shown = 300;
  throw BadInput(fmt::format("{}{}: {}", subject.substr(0, max_shown),
                             subject.size() > max_shown ? "..." : "", cause));
}

void Target::set(Node value) const {
  value.name = node->name;
  *node = std::move(value);
}

Target find_target(Node& root, std::string_view key, const Origin& origin) {
  Target target{&root};
  const std::vector<std::string_view> parts = split(key, '.');
  if (std::ssize(parts) > max_nesting) {
    origin.fail(nesting_limit());
  }
  for (const std::string_view part : parts) {
    if (part.empty()) {
      origin.fail("expected a key such as material.conductivity");
    }
    const Node& parent = *target.node;
    target.node = &child_of(*target.node, unquoted(part), origin);
    const auto found =
        std::ranges::find(parent.children, target.node, [](const Node& child) { return &child; });
    target.path += parent.is<Node::List>()
                       ? std::to_string(std::distance(parent.children.begin(), found))
                       : found->name;
    target.path += '.';
  }
  return target;
}

std::string in_own_letter_case(Node& root, std::string_view key) {
  std::vector<std::string> parts;
  Node* parent = &root;
  for (const std::string_view part : split(key, '.')) {
    const std::string_view word = unquoted(part);
    // The user's own names may have capitals, and surfheat's keys have none.
    const bool is_users = parts.size() == 1 && (parts[0] == "regions" || parts[0] == "parameters");
    std::string spelling = is_users ? std::string(word) : lower_case(word);
    parent = parent == nullptr ? nullptr : child_in_any_case(*parent, word, spelling);
    parts.push_back(word == part ? spelling : '"' + spelling + '"');
  }
  const std::string respelled = fmt::format("{}", fmt::join(parts, "."));
  return lower_case(respelled) == lower_case(key) ? respelled : std::string(key);
}

Node parse_value(std::string_view text, const Origin& origin) {
  if (text.empty()) {
    origin.fail("a value is missing");
  }
  const bool bare = text.find_first_of("\"'[{") != 0;
  std::optional<Node> node = parse_toml_value(text, origin.place);
  if (bare) {
    return {.content = node ? node->content : meaning_of_word(text),
            .place = origin.place,
            .as_typed = std::string(text)};
  }
  if (node) {
    return std::move(*node);
  }
  if (line_nested_too_deeply(text)) {
    origin.fail(nesting_limit());
  }
  if (!text.starts_with('[') || text.find_first_of("[]{}", 1) != text.size() - 1 ||
      !text.ends_with(']')) {
    origin.fail(
        "the value is not valid TOML. Put the whole argument in 'single quotes', so that the "
        "shell leaves its spaces and \"quotes\" alone");
  }
  // The shell makes [vtkhdf,pvd] of ["vtkhdf","pvd"].
  Node list{.content = Node::List{}, .place = origin.place};
  for (const std::string_view item : split(text.substr(1, text.size() - 2), ',')) {
    list.children.push_back(parse_value(item, origin));
  }
  return list;
}

std::string apply_override(Node& root, std::string_view assignment) {
  const Origin origin{std::string(override_place),
                      fmt::format("{} {}", override_place, assignment)};
  const std::vector<std::string_view> sides = split(assignment, '=');
  if (sides.size() < 2 || std::ranges::count(split(sides.front(), '.'), "") > 0) {
    origin.fail("expected KEY=VALUE, as in solver.backend=cpu");
  }
  const Target target = find_target(root, sides.front(), origin);
  const std::size_t equals = assignment.find('=', sides.front().size());
  target.set(parse_value(trimmed(assignment.substr(equals + 1)), origin));
  return target.path;
}

std::string apply_override(Node& root, std::string_view key, Node value) {
  const Target target = find_target(
      root, key, {std::string(override_place), fmt::format("{} {}", override_place, key)});
  target.set(std::move(value));
  return target.path;
}

}  // namespace surfheat::config
