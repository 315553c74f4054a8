#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat {

using Metadata = std::map<std::string, std::string>;

inline constexpr std::string_view gifti_points = "NIFTI_INTENT_POINTSET";
inline constexpr std::string_view gifti_triangles = "NIFTI_INTENT_TRIANGLE";

/// In the order of ScalarType.
inline constexpr std::array<std::string_view, 10> gifti_type_names{
    "NIFTI_TYPE_INT8",    "NIFTI_TYPE_UINT8",  "NIFTI_TYPE_INT16", "NIFTI_TYPE_UINT16",
    "NIFTI_TYPE_INT32",   "NIFTI_TYPE_UINT32", "NIFTI_TYPE_INT64", "NIFTI_TYPE_UINT64",
    "NIFTI_TYPE_FLOAT32", "NIFTI_TYPE_FLOAT64"};

struct GiftiArray {
  std::string intent;
  /// Row after row, whatever the file's order. Named by the metadata, or else by the intent.
  DataArray data;
  Metadata metadata;
  /// What the coordinates of a point set are, such as "NIFTI_XFORM_SCANNER_ANAT".
  std::string data_space;

  /// Whether the metadata gives the name.
  bool is_named() const;
  bool is_geometry() const { return intent == gifti_points || intent == gifti_triangles; }
};

struct GiftiFile {
  Metadata metadata;
  std::vector<GiftiArray> arrays;

  /// What the file and its first array say of the anatomy: AnatomicalStructurePrimary and the like.
  Metadata structure() const;
};

/// Whether `GiftiFile::structure` would keep that key.
bool is_structure_key(std::string_view key);

}  // namespace surfheat
