#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat::vtk {

/// 3D Slicer reads the first.
inline constexpr const char* space_field = "SPACE";
inline constexpr const char* unit_field = "UNIT";

/// Starts the name of an array of bytes that stands for strings, each with a zero at its end.
inline constexpr const char* text_prefix = "TEXT:";

/// In a legacy file, the names that are too long for VTK: each after the one that stands for it.
inline constexpr const char* long_names_field = "LONG_NAMES";

struct TextArray {
  std::string name;
  std::vector<std::string> values;
};

/// Arrays that belong to a file as a whole, not to its points or cells.
struct FieldData {
  std::vector<TextArray> texts;
  std::vector<DataArray> numbers;

  /// The strings of that name, or none.
  std::vector<std::string> text(std::string_view name) const;
};

/// With each text as such an array of bytes, and the reverse.
FieldData with_texts_as_numbers(const FieldData& fields);
FieldData with_texts_restored(FieldData fields);

/// What VTK has no other place for: space, unit, scanner offset, metadata and groups.
FieldData describe(const Surface& surface);

/// The reverse of `describe`.
void apply_description(const FieldData& fields, Surface& surface);

/// Sets the surface's groups. Returns false, and sets none, if they were stored for other
/// triangles: VTK's filters pass field data on unchanged while they renumber the mesh.
bool apply_groups(const FieldData& fields, Surface& surface);

}  // namespace surfheat::vtk
