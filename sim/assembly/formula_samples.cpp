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
  Mirrored<double> at_vertices = bulk::tabulate<double>(
      mesh.vertex_count, SURFHEAT_LAMBDA(Index i) {
        return interpret_with(steps, length, LoadAtPlace{mesh.points[i]});
      });
  const double* const value = at_vertices.on(here);
  Mirrored<float> bulges = bulk::tabulate<float>(
      mesh.triangle_count, SURFHEAT_LAMBDA(Index i) {
        const auto [a, b, c] = mesh.triangles[i];
        const double middle =
            interpret_with(steps, length, LoadAtPlace{triangle_centroid(mesh.corners(i))});
        return static_cast<float>(middle - (value[a] + value[b] + value[c]) / 3);
      });
  return {std::move(at_vertices), std::move(bulges)};
}

}  // namespace surfheat
