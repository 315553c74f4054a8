#include "io/config/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "io/config/toml.hpp"

namespace surfheat::config {
namespace {

using Json = nlohmann::ordered_json;

Json convert(const Node& node) {
  Json json = std::visit(
      []<class Content>(const Content& content) -> Json {
        if constexpr (std::is_empty_v<Content>) {
          return std::is_same_v<Content, Node::List> ? Json::array() : Json::object();
        } else {
          return content;
        }
      },
      node.content);
  for (const Node& child : node.children) {
    if (node.is<Node::List>()) {
      json.push_back(convert(child));
    } else {
      json[child.name] = convert(child);
    }
  }
  return json;
}

struct JsonReader {
  std::string place;
  const std::vector<Held>& held;

  Node read(const Json& json, const std::string& key) const {
    const auto fail = [&](std::string_view cause) {
      return BadInput(fmt::format("{}: {}{}{}", place, key, key.empty() ? "" : ": ", cause));
    };
    Node node{.place = place};
    if (json.is_object() && json.size() == 1 && json.contains("$data")) {
      const Json& index = json["$data"];
      if (!index.is_number_unsigned() || index.get<std::size_t>() >= held.size()) {
        throw fail("there is no such data");
      }
      node.held = held[index.get<std::size_t>()];
      node.content = node.held->name;
    } else if (json.is_structured()) {
      node.content = json.is_array() ? Node::Content(Node::List{}) : Node::Table{};
      add_children(json, key, node);
    } else if (json.is_boolean()) {
      node.content = json.get<bool>();
    } else if (json.is_number_integer() && std::abs(json.get<double>()) < 0x1p63) {
      node.content = json.get<std::int64_t>();
    } else if (json.is_number()) {
      node.content = json.get<double>();
    } else if (json.is_string()) {
      node.content = json.get<std::string>();
    } else {
      throw fail("a value is missing");
    }
    return node;
  }

  /// A table's key that is null is left out.
  void add_children(const Json& json, const std::string& key, Node& node) const {
    for (const auto& item : json.items()) {
      if (json.is_array() || !item.value().is_null()) {
        node.children.push_back(read(item.value(), key + (key.empty() ? "" : ".") + item.key()));
        node.children.back().name = json.is_array() ? "" : item.key();
      }
    }
  }
};

}  // namespace

Node parse_json(std::string_view text, std::string_view place, const std::vector<Held>& held) {
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    return depth <= max_nesting ? true
                                : throw BadInput(fmt::format("{}: {}", place, nesting_limit()));
  };
  try {
    return JsonReader{std::string(place), held}.read(Json::parse(text, limit_depth), "");
  } catch (const Json::exception& error) {
    throw BadInput(fmt::format("{}: is not valid JSON: {}", place, error.what()));
  }
}

std::string to_json(const Node& node) {
  // A path need not be UTF-8.
  return convert(node).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace surfheat::config
