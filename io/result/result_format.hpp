#pragma once

#include <array>
#include <string_view>

namespace surfheat {

enum class ResultFormat { vtkhdf, xdmf, pvd };

/// The words for each format in configs, in the order of the enumerators.
constexpr std::array<std::string_view, 3> names_of(ResultFormat /*format*/) {
  return {"vtkhdf", "xdmf", "pvd"};
}

/// How many numbers a field has for each vertex.
constexpr int components_of(std::string_view field_name) {
  return field_name == "heat_flux" ? 3 : 1;
}

/// Rises when a stored result changes in a way that an older reader would misread.
inline constexpr int result_format_version = 1;

}  // namespace surfheat
