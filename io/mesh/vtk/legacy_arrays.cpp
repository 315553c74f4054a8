#include "io/mesh/vtk/legacy_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/words.hpp"
#include "io/text/encoding.hpp"

namespace surfheat::vtk {
namespace {

ScalarType number_type(const LegacyScanner& in, const std::string& name) {
  using enum ScalarType;
  // A long has the size that it has on Linux and macOS, and a vtkIdType is always written as an
  // int.
  static const std::map<std::string, ScalarType> types{
      {"char", int8},           {"signed_char", int8},      {"vtktypeint8", int8},
      {"unsigned_char", uint8}, {"vtktypeuint8", uint8},    {"short", int16},
      {"vtktypeint16", int16},  {"unsigned_short", uint16}, {"vtktypeuint16", uint16},
      {"int", int32},           {"vtktypeint32", int32},    {"vtkidtype", int32},
      {"unsigned_int", uint32}, {"vtktypeuint32", uint32},  {"long", int64},
      {"vtktypeint64", int64},  {"unsigned_long", uint64},  {"vtktypeuint64", uint64},
      {"float", float32},       {"double", float64}};
  const auto found = types.find(name);
  if (found == types.end()) {
    in.fail_expecting("a type of number", name);
  }
  return found->second;
}

/// Component names and cached ranges, which may follow any array and end at an empty line.
void skip_metadata(LegacyScanner& in, std::size_t components) {
  if (!in.accept("metadata")) {
    return;
  }
  in.line();
  for (std::string_view line = in.line(); !line.empty(); line = in.line()) {
    if (lower_case(line) == "component_names") {
      // These lines may be empty.
      for (std::size_t i = 0; i < components && !in.rest().empty(); ++i) {
        in.line();
      }
    }
  }
}

struct ArrayHeading {
  std::string name;
  std::string type;
  std::size_t rows = 0;
  std::size_t components = 1;
};

void read_array(LegacyScanner& in, const ArrayHeading& heading, FieldData& arrays) {
  const auto& [name, type_name, rows, components] = heading;
  if (components == 0 || components > std::numeric_limits<int>::max()) {
    in.fail(fmt::format("array {} cannot have {} components", excerpt(name), components));
  }
  const auto width = static_cast<int>(components);
  if (type_name == "string" || type_name == "utf8_string") {
    arrays.texts.push_back({name, in.strings(rows, components)});
  } else if (type_name == "bit") {
    arrays.numbers.push_back({name, in.bits(rows, components), width, ScalarType::uint8});
  } else {
    const ScalarType type = number_type(in, type_name);
    arrays.numbers.push_back({name, in.numbers(type, rows, components), width, type});
  }
  skip_metadata(in, components);
}

/// Bytes in a binary file, but fractions of 1 in a text file.
void read_colours(LegacyScanner& in, std::size_t rows, FieldData& arrays) {
  const std::string name = in.name();
  read_array(in, {name, "unsigned_char", rows, in.count()}, arrays);
  if (!in.is_binary()) {
    for (double& value : arrays.numbers.back().values) {
      value = std::round(255 * value);
    }
  }
}

}  // namespace

std::vector<double> read_typed_numbers(LegacyScanner& in, std::size_t rows,
                                       std::size_t components) {
  std::vector<double> values = in.numbers(number_type(in, lower_case(in.word())), rows, components);
  skip_metadata(in, components);
  return values;
}

void read_field(LegacyScanner& in, FieldData& arrays) {
  in.word();
  for (std::size_t left = in.count(); left > 0; --left) {
    if (!in.accept("null_array")) {
      ArrayHeading heading{in.name()};
      heading.components = in.count();
      heading.rows = in.count();
      heading.type = lower_case(in.word());
      read_array(in, heading, arrays);
    }
  }
}

bool read_attribute(LegacyScanner& in, const std::string& keyword, std::size_t rows,
                    FieldData& arrays) {
  static const std::map<std::string, std::size_t> widths{
      {"vectors", 3},    {"normals", 3},      {"tensors", 9},   {"tensors6", 6},
      {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1}};
  if (const auto found = widths.find(keyword); found != widths.end()) {
    read_array(in, {in.name(), lower_case(in.word()), rows, found->second}, arrays);
  } else if (keyword == "scalars") {
    const ArrayHeading heading{in.name(), lower_case(in.word()), rows,
                               in.count_on_line().value_or(1)};
    if (in.accept("lookup_table")) {
      in.word();
    }
    read_array(in, heading, arrays);
  } else if (keyword == "texture_coordinates") {
    ArrayHeading heading{.name = in.name(), .rows = rows, .components = in.count()};
    heading.type = lower_case(in.word());
    read_array(in, heading, arrays);
  } else if (keyword == "color_scalars") {
    read_colours(in, rows, arrays);
  } else if (keyword == "lookup_table") {
    in.word();
    in.numbers(ScalarType::uint8, in.count(), 4);
  } else {
    return false;
  }
  return true;
}

}  // namespace surfheat::vtk
