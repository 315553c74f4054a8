#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/output_file.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

using Metadata = std::map<std::string, std::string>;

inline constexpr std::string_view gifti_points = "NIFTI_INTENT_POINTSET";
inline constexpr std::string_view gifti_triangles = "NIFTI_INTENT_TRIANGLE";

struct GiftiArray {
  std::string intent;
  /// Row after row, whatever the file's order. Named by the metadata, or else by the intent.
  DataArray data;
  Metadata metadata;
  /// What the coordinates of a point set are, such as "NIFTI_XFORM_SCANNER_ANAT".
  std::string data_space;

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

/// Throws InputError.
GiftiFile read_gifti_file(const std::filesystem::path& file);

/// Each array's type must be uint8, int32 or float32, and be able to hold its values.
void write_gifti_file(OutputFile& out, const GiftiFile& content, bool ascii);

}  // namespace surfheat
