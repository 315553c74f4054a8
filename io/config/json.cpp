#include "io/config/json.hpp"

#include <nlohmann/json.hpp>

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

}  // namespace

std::string to_json(const Node& node) {
  // A path need not be UTF-8.
  return convert(node).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace surfheat::config
