#include "io/config/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <functional>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"

namespace surfheat::config {
namespace {

using PlaceOf = std::function<std::string(const toml::node&)>;

Node to_node(const toml::node& source, const PlaceOf& place_of) {
  Node node{.content = Node::Date{}, .place = place_of(source)};
  if (const toml::table* table = source.as_table()) {
    node.content = Node::Table{};
    // toml++ sorts keys by name, but the first mistake in the file should be the one reported.
    std::vector<std::pair<std::string, const toml::node*>> entries;
    for (const auto& [key, value] : *table) {
      entries.emplace_back(key.str(), &value);
    }
    std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    for (const auto& [key, value] : entries) {
      node.children.emplace_back(to_node(*value, place_of)).name = key;
    }
  } else if (const toml::array* array = source.as_array()) {
    node.content = Node::List{};
    for (const toml::node& item : *array) {
      node.children.push_back(to_node(item, place_of));
    }
  } else if (source.is_boolean()) {
    node.content = source.as_boolean()->get();
  } else if (source.is_integer()) {
    node.content = source.as_integer()->get();
  } else if (source.is_floating_point()) {
    node.content = source.as_floating_point()->get();
  } else if (source.is_string()) {
    node.content = source.as_string()->get();
  }
  return node;
}

/// Counting from 1.
std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return trimmed(text.substr(0, text.find('\n')));
}

/// For the usual slips, of which the parser's own words say little.
std::string_view advice_for(std::string_view line, std::string_view description) {
  if (line.find('\r') != std::string_view::npos) {
    return "Save the file with Unix or Windows line ends.";
  }
  line = line.substr(0, line.find('#'));
  if (line.find("\u00a0") != std::string_view::npos) {
    return "This line holds a no-break space: type a plain one in its place.";
  }
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos || description.find("redefine") != std::string_view::npos) {
    return {};
  }
  const std::string value = lower_case(trimmed(line.substr(equals + 1)));
  if (value.find('\\') != std::string::npos) {
    return "Write a path with / between folders, or in 'single quotes'.";
  }
  if (value == "true" || value == "false") {
    return "Write true and false in lower case.";
  }
  if (value.find_first_of("0123456789+-.") == 0) {
    return "Write a number as 0.5 or 1e-3, a quantity as { value = 2, unit = \"mm\" }, and an "
           "expression in \"quotes\".";
  }
  if (!value.empty() && value.find_first_of("\"'[{") != 0) {
    return "Write text and expressions in straight \"quotes\".";
  }
  return {};
}

[[noreturn]] void fail_to_parse(const std::filesystem::path& file, std::string_view text,
                                const toml::parse_error& error) {
  constexpr std::size_t max_shown = 200;
  const std::size_t number = error.source().begin.line;
  const std::string_view line = line_of(text, number);
  const std::string_view shown = line.substr(0, std::min(max_shown, line.find('\r')));
  const std::string_view advice = advice_for(line, error.description());
  throw BadInput(
      std::string(trimmed(fmt::format("{}:{}: not valid TOML: {}\n    {}\n{}", file.string(),
                                      number, error.description(), as_utf8(shown), advice))));
}

/// The place of the last quote of the string that starts at `start`, or the text's end.
std::size_t last_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const bool is_long = text.substr(start, 3) == std::string(3, quote);
  const std::string mark(is_long ? 3 : 1, quote);
  std::size_t at = start + mark.size();
  while (at < text.size() && !text.substr(at).starts_with(mark)) {
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  }
  // A long string may end in quotes of its own.
  return std::min(is_long ? text.find_first_not_of(quote, at) - 1 : at, text.size());
}

}  // namespace

std::optional<std::size_t> line_nested_too_deeply(std::string_view text) {
  int dots = 0;
  int brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') {
      at = last_of_string(text, at);
    } else if (letter == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (letter == '.') {
      ++dots;
    } else if (std::string_view("\n=,[]{}()+*/").find(letter) != std::string_view::npos) {
      dots = 0;
      brackets += letter == '[' || letter == '{' ? 1 : 0;
      brackets -= letter == ']' || letter == '}' ? 1 : 0;
    }
    if (dots >= max_nesting || brackets > max_nesting) {
      return 1 + std::ranges::count(text.substr(0, at), '\n');
    }
  }
  return std::nullopt;
}

std::string nesting_limit() {
  return fmt::format(
      "nested too deeply: the limit is {0} parts of a key, and {0} levels of brackets",
      max_nesting);
}

Node read_toml(const std::filesystem::path& file) {
  return parse_toml(read_bytes(file), file);
}

Node parse_toml(std::string_view bytes, const std::filesystem::path& file) {
  std::string text = decode_marked_text(file, std::string(bytes));
  if (text.find('\0') != std::string::npos) {
    throw BadInput(file,
                   "is not plain text, so it is not a config. For a mask or a mesh, "
                   "`surfheat init FILE` prints a config to start from");
  }
  text = as_utf8(text);
  if (const std::optional<std::size_t> line = line_nested_too_deeply(text)) {
    throw BadInput(fmt::format("{}:{}: {}", file.string(), *line, nesting_limit()));
  }
  try {
    Node root = to_node(toml::parse(text), [&](const toml::node& node) {
      return fmt::format("{}:{}", file.string(), node.source().begin.line);
    });
    root.place = file.string();
    return root;
  } catch (const toml::parse_error& error) {
    fail_to_parse(file, text, error);
  }
}

std::optional<Node> parse_toml_value(std::string_view text, std::string_view place) {
  if (line_nested_too_deeply(text)) {
    return std::nullopt;
  }
  try {
    const toml::table table = toml::parse(fmt::format("value = {}", text));
    if (table.size() != 1) {
      return std::nullopt;
    }
    return to_node(*table.get("value"), [&](const toml::node&) { return std::string(place); });
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

}  // namespace surfheat::config
