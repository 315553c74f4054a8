#pragma once

#include <future>
#include <vector>

#include "kernels/backend_options.hpp"
#include "kernels/physics/packed_physics.hpp"
#include "sim/assembly/formula_samples.hpp"
#include "sim/assembly/materials.hpp"
#include "sim/regions/features.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// The temperature that each unknown starts from, before any is fixed. For a steady state with no
/// [initial], it is a guess from `physics`' conditions. Where an outline or something narrow lies
/// between vertices, they take means, so that the heat is right; `unresolved` gains the triangles
/// that are too large for a formula. Throws SettingError.
std::vector<double> initial_temperatures(const Domain& domain, const Problem& problem,
                                         const TriangleMaterials& materials,
                                         const PackedPhysics& physics, const Schedule& schedule,
                                         std::vector<Unresolved>& unresolved);

/// The same. With a GPU, the host is free to begin it at once, on another thread, and the GPU
/// evaluates a formula.
class InitialField {
 public:
  /// All must outlive it, and stay as they are if the processor is a GPU.
  InitialField(const Domain& domain, const Problem& problem, const TriangleMaterials& materials,
               Processor processor);

  /// Call it once.
  std::vector<double> take(const PackedPhysics& physics, const Schedule& schedule,
                           std::vector<Unresolved>& unresolved);

 private:
  const Domain& domain_;
  const Problem& problem_;
  const TriangleMaterials& materials_;
  std::vector<Unresolved> unresolved_;
  FormulaSamples samples_;
  std::future<std::vector<double>> begun_;
};

/// For a species that stays put, in which a mean at an outline would never fade: gives each vertex
/// its own value back. Where that changes the amount by more than half the tolerance, `unresolved`
/// gains the triangles there.
void keep_sharp(const Domain& domain, const Problem& problem, std::span<const double> capacity,
                double mesh_tolerance, std::vector<double>& values,
                std::vector<Unresolved>& unresolved);

/// Where a steady state starts without [initial].
double steady_guess(const PackedPhysics& physics, Schedule schedule);

/// Sets the range of the initial, fixed and ambient temperatures, and a scale as wide as that. It
/// is centred on the mean temperature, or on zero if a source depends on T.
void choose_scale(const Mirrored<double>& temperatures, const Mirrored<double>& capacity,
                  Schedule schedule, Precision precision, PackedPhysics& physics);

}  // namespace surfheat
