#pragma once

// Forecasts of how long work takes, by which "auto" chooses a processor. They are fitted to the
// machines of docs/performance.md, and need only be right within a factor of about two.

#include <cmath>

#include "core/parallel.hpp"
#include "core/processor.hpp"

namespace surfheat {

/// In seconds, on a GPU that has started.
struct WorkCost {
  double on_cpu = 0;
  double on_gpu = 0;

  /// Of work that takes one core `seconds`, and keeps a GPU waiting for `latency`. Threads share
  /// the memory's bandwidth, so sixteen are about seven times as fast as one.
  static WorkCost of(double seconds, double latency = 0.003) {
    return {seconds / std::pow(thread_count(), 0.7), latency + seconds / 100};
  }

  double saving() const { return on_cpu - on_gpu; }
  WorkCost operator+(const WorkCost& other) const {
    return {on_cpu + other.on_cpu, on_gpu + other.on_gpu};
  }
};

/// The steps or solves of a run, for each of its rows.
struct Effort {
  /// In linear stages. Before a run has been assembled, it is taken to be a usual one.
  double stages = 1000;
  /// Whether the host takes part in each, as with loads and solves.
  bool is_stepwise = false;
};

/// One core's seconds for each item.
namespace core_seconds {
inline constexpr double extracted_vertex = 0.9e-6;
inline constexpr double assembled_vertex = 1.2e-6;
inline constexpr double stage_of_row = 3.6e-9;
inline constexpr double stage_of_value = 1.5e-9;
inline constexpr double octree_triangle = 0.15e-6;
inline constexpr double nearest_point = 2.5e-6;
inline constexpr double cast_pixel = 0.35e-6;
inline constexpr double shaded_pixel = 0.02e-6;
}  // namespace core_seconds

inline WorkCost assembly_cost(double vertices) {
  return WorkCost::of(core_seconds::assembled_vertex * vertices);
}

/// `available` has started.
inline Processor where_to_assemble(double vertices, Processor available) {
  return assembly_cost(vertices).saving() > 0 ? available : Processor{};
}

inline WorkCost extraction_cost(double vertices) {
  return WorkCost::of(core_seconds::extracted_vertex * vertices);
}

/// An octree, and that many searches in it.
inline WorkCost search_cost(double triangles, double points) {
  return WorkCost::of(core_seconds::octree_triangle * triangles +
                      core_seconds::nearest_point * points);
}

inline WorkCost picture_cost(double triangles, double pixels, double frames) {
  return search_cost(triangles, 0) +
         WorkCost::of(pixels * (core_seconds::cast_pixel + frames * core_seconds::shaded_pixel));
}

/// Between faces that see each other. Their number has little to do with the mesh.
inline WorkCost usual_rays_cost() {
  return WorkCost::of(5);
}

inline WorkCost run_cost(double rows, const Effort& effort) {
  const double latency = effort.is_stepwise ? 8e-6 : 1e-6;
  return assembly_cost(rows) +
         WorkCost::of(core_seconds::stage_of_row * rows * effort.stages, latency * effort.stages);
}

}  // namespace surfheat
