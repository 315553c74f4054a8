#include "io/mesh/ply_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/words.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

// In the order of ScalarType. The second spelling is the one that is written.
constexpr std::array<std::array<std::string_view, 2>, 10> type_names{{{"int8", "char"},
                                                                      {"uint8", "uchar"},
                                                                      {"int16", "short"},
                                                                      {"uint16", "ushort"},
                                                                      {"int32", "int"},
                                                                      {"uint32", "uint"},
                                                                      {"int64", "long"},
                                                                      {"uint64", "ulong"},
                                                                      {"float32", "float"},
                                                                      {"float64", "double"}}};

std::string_view name_of(ScalarType type) {
  return type_names.at(static_cast<std::size_t>(type))[1];
}

ScalarType to_type(const TextReader& text, std::string_view word) {
  for (std::size_t i = 0; i < type_names.size(); ++i) {
    if (same_word(word, type_names[i][0]) || same_word(word, type_names[i][1])) {
      return static_cast<ScalarType>(i);
    }
  }
  text.fail_expecting("a type such as 'float' or 'uchar'", word);
}

std::optional<std::endian> read_format(TextReader& text) {
  const std::string_view word = text.word_on_line();
  std::optional<std::endian> order;
  if (same_word(word, "binary_little_endian")) {
    order = std::endian::little;
  } else if (same_word(word, "binary_big_endian")) {
    order = std::endian::big;
  } else if (!same_word(word, "ascii")) {
    text.fail_expecting("'ascii', 'binary_little_endian' or 'binary_big_endian'", word);
  }
  text.line();
  return order;
}

PlyProperty read_property(TextReader& text) {
  PlyProperty property;
  std::string_view word = text.word_on_line();
  if (same_word(word, "list")) {
    property.length_type = to_type(text, text.word_on_line());
    word = text.word_on_line();
  }
  property.type = to_type(text, word);
  property.name = text.line();
  return property;
}

/// A comment that only looks like one of ours does no harm: its properties will not be found.
void read_array_comment(std::string_view comment, std::vector<PlyElement>& elements) {
  TextReader words({}, comment);
  if (words.word() != "array") {
    return;
  }
  const auto element = std::ranges::find(elements, words.word(), &PlyElement::name);
  const std::int64_t components = parse_integer(words.word()).value_or(0);
  if (element == elements.end() || components < 1 || components > std::ssize(comment)) {
    return;
  }
  PlyArray array;
  for (std::int64_t i = 0; i < components; ++i) {
    array.properties.emplace_back(words.word());
  }
  array.name = words.line();
  element->arrays.push_back(std::move(array));
}

}  // namespace

PlyHeader read_ply_header(TextReader& text) {
  text.expect("ply");
  PlyHeader header;
  for (std::string_view word = text.word(); !same_word(word, "end_header"); word = text.word()) {
    if (same_word(word, "format")) {
      header.order = read_format(text);
    } else if (same_word(word, "element")) {
      std::string name = lower_case(text.word_on_line());
      header.elements.push_back({std::move(name), text.to_integer(text.word_on_line())});
    } else if (same_word(word, "property") && !header.elements.empty()) {
      header.elements.back().properties.push_back(read_property(text));
    } else if (word.empty() || parse_number(word)) {
      text.fail_expecting("'end_header'", word);
    } else {  // Some writers leave out the word "comment".
      header.comments.emplace_back(text.line());
    }
  }
  text.line();
  for (const std::string& comment : header.comments) {
    read_array_comment(comment, header.elements);
  }
  return header;
}

std::string format_ply_header(const PlyHeader& header) {
  const std::string_view binary =
      header.order == std::endian::big ? "binary_big_endian" : "binary_little_endian";
  std::string text = fmt::format("ply\nformat {} 1.0\n", header.order ? binary : "ascii");
  for (const std::string& comment : header.comments) {
    text += fmt::format("comment {}\n", comment);
  }
  for (const PlyElement& element : header.elements) {
    for (const PlyArray& array : element.arrays) {
      text += fmt::format("comment array {} {} {} {}\n", element.name, array.properties.size(),
                          fmt::join(array.properties, " "), array.name);
    }
  }
  for (const PlyElement& element : header.elements) {
    text += fmt::format("element {} {}\n", element.name, element.count);
    for (const PlyProperty& property : element.properties) {
      const std::string list =
          property.length_type ? fmt::format("list {} ", name_of(*property.length_type)) : "";
      text += fmt::format("property {}{} {}\n", list, name_of(property.type), property.name);
    }
  }
  return text + "end_header\n";
}

const std::vector<PlyArray>& customary_ply_arrays() {
  static const std::vector<PlyArray> arrays{
      {"RGBA", {"red", "green", "blue", "alpha"}},
      {"RGB", {"red", "green", "blue"}},
      {"RGB", {"diffuse_red", "diffuse_green", "diffuse_blue"}},
      {"normals", {"nx", "ny", "nz"}}};
  return arrays;
}

}  // namespace surfheat
