#pragma once

#include <array>
#include <cstdint>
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

/// A CoordinateSystemTransformMatrix.
struct GiftiTransform {
  /// What the coordinates are, such as "NIFTI_XFORM_SCANNER_ANAT", and what the matrix gives.
  std::string data_space;
  std::string transformed_space;
  /// Sixteen numbers, row after row.
  std::string matrix;
};

/// The name of a number in a column of labels.
struct LabelName {
  std::int64_t number = 0;
  std::string name;
  /// Another label that the file cannot tell from this one. Mostly empty.
  std::string twin;
};

/// At a vertex that FreeSurfer has left without a label.
inline constexpr int no_label = -1;

struct GiftiArray {
  std::string intent;
  /// Row after row, whatever the file's order. Named by the metadata, or else by the intent.
  DataArray data;
  Metadata metadata;
  /// Of a point set.
  std::vector<GiftiTransform> transforms;

  /// Whether the metadata gives the name.
  bool is_named() const;
  bool is_geometry() const { return intent == gifti_points || intent == gifti_triangles; }
};

struct GiftiFile {
  Metadata metadata;
  std::vector<GiftiArray> arrays;
  /// Its LabelTable. It is read, but not written.
  std::vector<LabelName> labels;

  /// What the file and its first array say of the anatomy: AnatomicalStructurePrimary and the like.
  Metadata structure() const;
};

/// Whether `GiftiFile::structure` would keep that key.
bool is_structure_key(std::string_view key);

}  // namespace surfheat
