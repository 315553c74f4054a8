#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/coordinates.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// How an array is stored in a file, kept so that writing it again changes nothing.
enum class ScalarType {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

inline bool is_integer(ScalarType type) {
  return type != ScalarType::float32 && type != ScalarType::float64;
}

/// Values on vertices or on triangles: `components` numbers an item, item after item.
struct DataArray {
  std::string name;
  std::vector<double> values;
  int components = 1;
  ScalarType type = ScalarType::float64;
};

/// A named set of triangles or edges: a Gmsh physical group, an OBJ group, an STL solid.
struct Group {
  std::string name;
  std::vector<Index> triangles;
  std::vector<Edge> edges;
};

/// What decides, beside a tolerance, which vertices of a surface are one. No file holds it.
struct Joints {
  /// Joined vertices have been moved to the very same point, so only equal points are one. That
  /// includes those that no triangle uses any more.
  bool is_welded = false;
  /// Pairs of groups that are neither joined nor bonded to each other.
  std::vector<std::array<std::string, 2>> apart;
};

/// A mesh with all that its file says about it.
struct Surface {
  TriangleMesh mesh;
  std::vector<DataArray> point_arrays;
  std::vector<DataArray> cell_arrays;
  std::vector<Group> groups;
  std::optional<LengthUnit> unit;
  std::optional<Space> space;
  /// Added to the points, it gives scanner coordinates in `space`: FreeSurfer's c_ras.
  Vec3 scanner_offset;
  /// Facts that only some formats hold, such as GIFTI's AnatomicalStructurePrimary.
  std::map<std::string, std::string> metadata;
  Joints joints;
};

/// The array of that name, or null.
inline const DataArray* find_array(const std::vector<DataArray>& arrays, std::string_view name) {
  for (const DataArray& array : arrays) {
    if (array.name == name) {
      return &array;
    }
  }
  return nullptr;
}

}  // namespace surfheat
