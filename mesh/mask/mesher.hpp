#pragma once

#include <array>
#include <string_view>

namespace surfheat {

/// Who meshes a mask. Both give the same vertices and triangles, in the same order.
enum class Mesher {
  /// ITK meshes each pattern of eight voxels once, and that table serves the whole mask.
  table,
  /// ITK meshes the whole mask.
  itk
};

constexpr std::array<std::string_view, 2> names_of(Mesher /*type*/) {
  return {"table", "itk"};
}

}  // namespace surfheat
