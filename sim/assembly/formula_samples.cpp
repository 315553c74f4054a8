#include "sim/assembly/formula_samples.hpp"

#include "kernels/bulk/loops.hpp"
#include "mesh/measures.hpp"
#include "sim/model/interpreter.hpp"

namespace surfheat {
namespace {

struct LoadAtPlace {
  Vec3 place;

  SURFHEAT_HOST_DEVICE double operator()(const Instruction& step) const {
    if (step.opcode == Opcode::constant) {
      return step.constant;
    }
    return step.variable == Variable::random ? random_at(place, step.constant)
                                             : place[static_cast<int>(step.variable)];
  }
};

}  // namespace

FormulaSamples sample_formula(Here /*on*/, const MeshView& mesh,
                              std::span<const Instruction> code) {
  const Placed<Instruction> placed(here, code);
  const Instruction* const steps = placed.data();
  const int length = count_of(code);
  const auto at_vertex = SURFHEAT_LAMBDA(Index i) {
    return interpret_with(steps, length, LoadAtPlace{mesh.points[i]});
  };
  const auto at_centroid = SURFHEAT_LAMBDA(Index i) {
    return interpret_with(steps, length, LoadAtPlace{triangle_centroid(mesh.corners(i))});
  };
  return {bulk::tabulate<double>(mesh.vertex_count, at_vertex),
          bulk::tabulate<double>(mesh.triangle_count, at_centroid)};
}

}  // namespace surfheat
