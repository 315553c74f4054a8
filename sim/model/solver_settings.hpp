#pragma once

#include <array>
#include <string_view>

#include "kernels/backend_options.hpp"

namespace surfheat {

enum class BackendChoice { automatic, cuda, cpu };
enum class Method { automatic, chebyshev, rkc, implicit, euler };

/// How closely a run looks for the error from its mesh.
enum class Scrutiny {
  /// Of a large mesh, only the steepest blocks of rows, and a sample of the rest.
  sample,
  whole_mesh,
  /// At every stop too, and it notes where to refine.
  pilot
};

/// How a problem is solved. No choice here changes the answer by more than the tolerance, except a
/// fixed Euler step.
struct SolverSettings {
  BackendChoice backend = BackendChoice::automatic;
  StepKernel kernel = StepKernel::automatic;
  Precision precision = Precision::float64;
  Method method = Method::automatic;
  /// Bounds the accumulated time error at any vertex, as a share of the temperatures' span.
  double tolerance = 1e-4;
  /// The same for the error from the mesh, and for powers as a share of the watts that pass.
  double mesh_tolerance = 0.01;
  Scrutiny scrutiny = Scrutiny::sample;
};

/// The words for each choice in configs and summaries, in the order of its enumerators.
constexpr std::array<std::string_view, 3> names_of(BackendChoice /*choice*/) {
  return {"auto", "cuda", "cpu"};
}
constexpr std::array<std::string_view, 4> names_of(StepKernel /*choice*/) {
  return {"auto", "texture", "plain", "patches"};
}
constexpr std::array<std::string_view, 2> names_of(Precision /*choice*/) {
  return {"float64", "float32"};
}
constexpr std::array<std::string_view, 5> names_of(Method /*choice*/) {
  return {"auto", "chebyshev", "rkc", "implicit", "euler"};
}

template <class Choice>
  requires requires(Choice choice) { names_of(choice); }
constexpr std::string_view name_of(Choice choice) {
  return names_of(choice).at(static_cast<std::size_t>(choice));
}

}  // namespace surfheat
