#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/text/text_reader.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct PlyProperty {
  std::string name;
  ScalarType type = ScalarType::float32;
  /// Set for a list, as the type of its length.
  std::optional<ScalarType> length_type;
};

/// Properties, one for each component, that together are one array.
struct PlyArray {
  std::string name;
  std::vector<std::string> properties;
};

struct PlyElement {
  std::string name;
  std::int64_t count = 0;
  std::vector<PlyProperty> properties;
  /// PLY has neither vectors nor blanks in names, so comments of the form
  /// "array ELEMENT COMPONENTS PROPERTY... NAME" restore them.
  std::vector<PlyArray> arrays;
};

struct PlyHeader {
  /// None for text.
  std::optional<std::endian> order;
  std::vector<std::string> comments;
  std::vector<PlyElement> elements;
};

/// Leaves `text` at the first byte of the data. Throws BadInput.
PlyHeader read_ply_header(TextReader& text);

/// No type may have 64-bit integers, which PLY lacks.
std::string format_ply_header(const PlyHeader& header);

/// Colours and normals, as PLY's users name their components. Where several
/// start alike, the longest comes first.
const std::vector<PlyArray>& customary_ply_arrays();

}  // namespace surfheat
