#include "io/config/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/words.hpp"
#include "io/config/parameters.hpp"

namespace surfheat::config {
namespace {

std::string describe(const Node& node) {
  if (node.held) {
    return node.held->name;
  }
  return std::visit(
      [&]<class Content>(const Content& content) -> std::string {
        if constexpr (std::is_same_v<Content, Node::Table>) {
          return "a table";
        } else if constexpr (std::is_same_v<Content, Node::List>) {
          return fmt::format("a list of {}", node.children.size());
        } else if constexpr (std::is_same_v<Content, Node::Date>) {
          return "a date or a time of day";
        } else if constexpr (std::is_same_v<Content, std::string>) {
          return fmt::format("the text {:?}", content);
        } else {
          return fmt::format("{}", content);
        }
      },
      node.content);
}

}  // namespace

void spell_out_array(Node& node) {
  const Held held = node.held;
  const DataArray* array = array_in(held);
  if (array == nullptr) {
    return;
  }
  constexpr std::size_t most_numbers = 300'000;
  if (array->values.size() > most_numbers) {
    throw BadInput(fmt::format("{}: {}: a list may have {} numbers, and this has {}", node.place,
                               node.name, most_numbers, array->values.size()));
  }
  node = {.content = Node::List{}, .name = node.name, .place = node.place};
  for (std::size_t i = 0; const double number : array->values) {
    if (array->components > 1 && i++ % array->components == 0) {
      node.children.push_back({.content = Node::List{}, .place = node.place});
    }
    (array->components > 1 ? node.children.back() : node)
        .children.push_back({.content = number, .place = node.place});
  }
}

Setting Setting::knowing(const Names& names) const {
  Setting setting = *this;
  setting.names_ = &names;
  return setting;
}

double Setting::finite_value() const {
  if (node_->is<std::int64_t>()) {
    return static_cast<double>(std::get<std::int64_t>(node_->content));
  }
  if (const double* real = std::get_if<double>(&node_->content)) {
    return std::isfinite(*real) ? *real : NAN;
  }
  const double value = names_ != nullptr ? names_->number(*this).value_or(NAN) : NAN;
  if (!std::isfinite(value)) {
    return NAN;
  }
  // The record must change with the parameter, since what cases share goes by it.
  resolve_to(value);
  return value;
}

double Setting::number() const {
  const double value = finite_value();
  if (std::isnan(value)) {
    expected(node_->is<double>() ? "a finite number" : "a number");
  }
  resolve_to(value);
  return value;
}

double Setting::positive() const {
  if (!(finite_value() > 0)) {
    expected("a positive number");
  }
  return number();
}

std::int64_t Setting::whole_number() const {
  if (!node_->is<std::int64_t>()) {
    constexpr double largest_exact = 0x1p53;
    const double value = finite_value();
    if (value != std::floor(value) || std::abs(value) > largest_exact) {
      expected("a whole number");
    }
    resolve_to(static_cast<std::int64_t>(value));
  }
  return std::get<std::int64_t>(node_->content);
}

Vec3 Setting::vector(double (Setting::*read)() const) const {
  spell_out_array(*node_);
  if (!node_->is<Node::List>() || node_->children.size() != 3) {
    expected("three numbers, as [x, y, z]");
  }
  const std::vector<Setting> parts = children();
  return {(parts[0].*read)(), (parts[1].*read)(), (parts[2].*read)()};
}

bool Setting::boolean() const {
  if (!node_->is<bool>()) {
    expected("true or false");
  }
  return std::get<bool>(node_->content);
}

std::string Setting::text() const {
  if (!node_->as_typed.empty()) {
    resolve_to(node_->as_typed);
  }
  const std::string* text = std::get_if<std::string>(&node_->content);
  if (text == nullptr || node_->held) {
    expected("text in quotes");
  }
  if (trimmed(*text).empty()) {
    fail("expected some text, but it is blank");
  }
  if (text->find('\0') != std::string::npos) {
    expected("text without a NUL character");
  }
  return *text;
}

std::variant<std::int64_t, std::string> Setting::number_or_name() const {
  if (node_->is<std::string>()) {
    return text();
  }
  if (std::isnan(finite_value())) {
    expected("a whole number or a name");
  }
  return whole_number();
}

std::size_t Setting::one_of(std::span<const std::string_view> words) const {
  if (const std::string* text = std::get_if<std::string>(&node_->content)) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (lower_case(trimmed(*text)) == lower_case(words[i])) {
        resolve_to(std::string(words[i]));
        return i;
      }
    }
  }
  expected(fmt::format(R"("{}" or "{}")", fmt::join(words.first(words.size() - 1), "\", \""),
                       words.back()));
}

std::vector<Setting> Setting::items() const {
  spell_out_array(*node_);
  if (!node_->is<Node::List>()) {
    Node list{.content = Node::List{}, .name = node_->name, .place = node_->place};
    list.children.push_back(std::move(*node_));
    *node_ = std::move(list);
  }
  return children();
}

std::vector<Setting> Setting::children() const {
  std::vector<Setting> all;
  for (Node& node : node_->children) {
    all.push_back(child(node, node_->is<Node::List>() ? std::to_string(all.size()) : node.name));
  }
  return all;
}

std::optional<Setting> Setting::find(std::string_view name) const {
  require_table();
  Node* node = node_->find(name);
  return node == nullptr ? std::nullopt : std::optional(child(*node, name));
}

Setting Setting::required(std::string_view name, std::string_view meaning) const {
  if (const std::optional<Setting> found = find(name)) {
    return *found;
  }
  Node missing{.place = node_->place};
  child(missing, name).fail(fmt::format("missing: expected {}", meaning));
}

Setting Setting::with_default(std::string_view name, Node::Content content) const {
  if (!find(name)) {
    node_->children.push_back({std::move(content), std::string(name), node_->place});
  }
  return *find(name);
}

void Setting::resolve_to(Node::Content content) const {
  node_->content = std::move(content);
  node_->as_typed.clear();
  node_->held.reset();
  node_->children.clear();
}

void Setting::append(Node::Content content) const {
  node_->children.push_back({.content = std::move(content), .place = node_->place});
}

void Setting::fail(std::string_view cause) const {
  throw BadInput(message(cause));
}

void Setting::expected(std::string_view what) const {
  // What a starter config has in place of what only the user can know.
  const std::string* text = std::get_if<std::string>(&node_->content);
  if (text != nullptr && *text == "?") {
    fail(fmt::format("fill this in: expected {} in place of \"?\"", what));
  }
  fail(fmt::format("expected {}, not {}", what, describe(*node_)));
}

std::string Setting::message(std::string_view text) const {
  return fmt::format("{}: {}: {}", node_->place, key_, text);
}

Setting Setting::child(Node& node, std::string_view name) const {
  Setting setting(node);
  setting.names_ = names_;
  setting.key_ = fmt::format("{}{}{}", key_, key_.empty() ? "" : ".", name);
  return setting;
}

void Setting::require_table() const {
  if (!node_->is<Node::Table>()) {
    expected("a table of keys");
  }
}

}  // namespace surfheat::config
