#pragma once

#include <optional>
#include <string_view>

#include "core/words.hpp"

namespace surfheat {

/// The key in `Surface::metadata` of what a GIFTI file is to call its coordinates.
inline constexpr const char* data_space_key = "DataSpace";

/// RAS millimetres that lie on their scan as they are.
inline constexpr const char* scanner_data_space = "NIFTI_XFORM_SCANNER_ANAT";
/// What FreeSurfer calls its own coordinates.
inline constexpr const char* unknown_data_space = "NIFTI_XFORM_UNKNOWN";
/// What Connectome Workbench calls any coordinates, whether it has moved them or not.
inline constexpr const char* workbench_data_space = "NIFTI_XFORM_TALAIRACH";

/// The coordinates of a surface that describes its scan: the scanner's, or FreeSurfer's own
/// ("tkregister"), which are centred on the scan and follow its axes.
enum class CoordinateKind { scanner, tkr };

inline std::string_view name_of(CoordinateKind kind) {
  return kind == CoordinateKind::scanner ? "scanner" : "tkr";
}

inline std::optional<CoordinateKind> parse_coordinate_kind(std::string_view text) {
  for (const CoordinateKind kind : {CoordinateKind::scanner, CoordinateKind::tkr}) {
    if (lower_case(text) == name_of(kind)) {
      return kind;
    }
  }
  return std::nullopt;
}

}  // namespace surfheat
