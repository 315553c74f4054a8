#pragma once

#include <span>

#include "mesh/mesh_view.hpp"
#include "sim/model/instruction.hpp"

namespace surfheat {

/// A formula's values on a whole mesh.
struct FormulaSamples {
  Mirrored<double> at_vertices;
  /// By how much it exceeds, at each triangle's centroid, the mean of the corners.
  Mirrored<float> bulges;
};

/// The code reads only x, y, z and `random`.
SURFHEAT_ON_BOTH(FormulaSamples, sample_formula, const MeshView& mesh,
                 std::span<const Instruction> code);

}  // namespace surfheat
