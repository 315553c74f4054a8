#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/config/overrides.hpp"
#include "io/config/paths.hpp"
#include "io/config/sweep_axis.hpp"

namespace surfheat::config {
namespace {

std::string toml_text(const Node& node) {
  std::vector<std::string> parts;
  parts.reserve(node.children.size());
  for (const Node& child : node.children) {
    parts.push_back((node.is<Node::Table>() ? child.name + " = " : "") + toml_text(child));
  }
  return std::visit(
      [&]<class Content>(const Content& content) -> std::string {
        if constexpr (std::is_same_v<Content, Node::Table>) {
          return fmt::format("{{ {} }}", fmt::join(parts, ", "));
        } else if constexpr (std::is_same_v<Content, Node::List>) {
          return fmt::format("[{}]", fmt::join(parts, ", "));
        } else if constexpr (std::is_same_v<Content, Node::Date>) {
          return "a date";
        } else if constexpr (std::is_same_v<Content, std::string>) {
          return fmt::format("{:?}", content);
        } else {
          return fmt::to_string(content);
        }
      },
      node.content);
}

/// "0.5", "rkc", "liver.stl", "0,0,40", "2mm". Nothing for what would make a poor folder name, such
/// as an expression.
std::optional<std::string> short_text(Node value) {
  constexpr std::size_t max_size = 40;
  std::string text = value_text(value);
  const Node* number = value.find("value");
  const Node* unit = value.find("unit");
  if (number != nullptr && unit != nullptr) {
    text = value_text(*number) + value_text(*unit);
    std::erase_if(text, [](char letter) { return std::strchr("^/*() ", letter) != nullptr; });
  } else if (value.is<Node::List>()) {
    std::erase_if(text, [](char letter) { return std::strchr("[]\" ", letter) != nullptr; });
  } else if (const std::size_t dot = text.rfind('.');
             dot + 1 < text.size() && dot != std::string::npos && text[dot + 1] > '9') {
    text.erase(0, text.rfind('/') + 1);  // It has an extension, and so is a path.
  }
  const bool is_plain = lower_case(text).find_first_not_of(
                            "abcdefghijklmnopqrstuvwxyz0123456789.,+-_") == std::string::npos;
  return is_plain && !text.empty() && text.size() <= max_size ? std::optional(text) : std::nullopt;
}

struct List {
  std::string key;
  Node values;
};

/// Spells out the short forms of a list: an array, a pattern alone, and { value = [1, 2], unit =
/// "mm" }.
Node spelled_out(const std::string& key, Node entry) {
  spell_out_array(entry);
  Node list{.content = Node::List{}, .place = entry.place};
  if (key == "geometry.file" && entry.is<std::string>() && has_wildcard(value_text(entry))) {
    list.children.push_back(entry);
    return list;
  }
  Node* value = entry.find("value");
  const Node* unit = entry.find("unit");
  if (value != nullptr) {
    spell_out_array(*value);
  }
  if (entry.children.size() != 2 || value == nullptr || !value->is<Node::List>() ||
      unit == nullptr || !unit->is<std::string>()) {
    return entry;
  }
  for (const Node& number : std::exchange(value->children, {})) {
    Target{value}.set(number);
    list.children.push_back(entry);
  }
  return list;
}

/// Dots without quotes make tables within [sweep].
void collect_lists(const Node& table, const std::string& prefix, std::vector<List>& lists) {
  for (const Node& written : table.children) {
    const std::string key = prefix + written.name;
    if (key == "cases") {
      continue;
    }
    const Node entry = spelled_out(key, written);
    if (entry.is<Node::Table>() && !entry.children.empty()) {
      collect_lists(entry, key + '.', lists);
      continue;
    }
    const auto earlier = std::ranges::find(lists, key, &List::key);
    if (earlier != lists.end() && entry.place == override_place) {
      earlier->values = entry;
    } else if (earlier == lists.end() || earlier->values.place != override_place) {
      lists.push_back({key, entry});
    }
  }
}

/// The key's last word, or as many more as tell it from the other keys.
std::string label_of(const std::string& key, const std::vector<List>& lists) {
  const std::string full = '.' + key;
  for (std::size_t dot = full.rfind('.'); dot > 0; dot = full.rfind('.', dot - 1)) {
    const std::string end = full.substr(dot);
    const auto shares_end = [&](const List& list) { return list.key.ends_with(end); };
    if (end != ".value" && std::ranges::count_if(lists, shares_end) == 1) {
      return end.substr(1, end.ends_with(".value") ? end.rfind('.') - 1 : std::string::npos);
    }
  }
  return key;
}

Axis axis_of(const List& list, const std::string& label) {
  const Node& values = list.values;
  const auto fail = [&](const std::string& cause) {
    throw BadInput(fmt::format("{}: sweep.{}: {}", values.place, list.key, cause));
  };
  if (!values.is<Node::List>()) {
    fail(nearest_word(list.key, {"cases"}) ? "unknown key: did you mean 'cases'?"
                                           : "expected a list of values, such as [0.4, 0.5]");
  }
  if (values.children.empty()) {
    fail("the list is empty, so there is no case to run");
  }
  Axis axis{.keys = {{list.key, values.place}}};
  std::set<std::string> texts;
  std::set<std::string> names;
  for (const Node& value : values.children) {
    if (!texts.insert(toml_text(value)).second) {
      fail(toml_text(value) + " is in the list twice");
    }
    const std::optional<std::string> text = short_text(value);
    if (text) {
      names.insert(*text);
    }
    axis.choices.push_back({fmt::format("{}={}", label, text.value_or("")), {value}});
  }
  if (names.size() < axis.choices.size()) {
    for (std::size_t i = 0; i < axis.choices.size(); ++i) {
      axis.choices[i].name = fmt::format("{}-{}", label, i + 1);
    }
  }
  return axis;
}

}  // namespace

std::vector<Axis> list_axes(const Node& sweep) {
  std::vector<List> lists;
  collect_lists(sweep, "", lists);
  std::vector<Axis> axes;
  axes.reserve(lists.size());
  for (const List& list : lists) {
    std::string label = label_of(list.key, lists);
    std::erase(label, '"');
    axes.push_back(axis_of(list, label));
  }
  return axes;
}

std::string value_text(const Node& value) {
  if (!value.as_typed.empty()) {
    return value.as_typed;
  }
  return value.is<std::string>() ? std::get<std::string>(value.content) : toml_text(value);
}

}  // namespace surfheat::config
