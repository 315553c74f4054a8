#pragma once

#include <string>
#include <string_view>

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// "1 vertex is" or "2 vertices are".
inline std::string counted(Index count, std::string_view one, std::string_view many) {
  return std::to_string(count).append(" ").append(count == 1 ? one : many);
}

}  // namespace surfheat
