#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/solves/cholesky.hpp"
#include "bench/solves/solution.hpp"
#include "mesh/cotangent.hpp"

namespace surfheat::bench {

/// `of_mass` M + `of_stiffness` K. A vertex that is set in `is_fixed`, which may be empty, is held
/// at zero: its row and column are the identity's.
SymmetricMatrix system_matrix(const CotangentOperator& cotangent, double of_mass,
                              double of_stiffness, const std::vector<bool>& is_fixed);

/// From a mesh to a field by one factorisation. Each step may be run several times.
struct DirectRoute {
  std::function<SymmetricMatrix()> assemble;
  std::function<std::vector<double>(Cholesky&)> solve;
  /// Untimed, once for each ordering, with the field that `solve` gave.
  std::function<void(Cholesky&, const std::vector<double>&)> inspect;
};

/// A solution for each of the options' orderings, or none if surfheat is timed `alone`. Each phase
/// is timed with several ways to use the cores, and counts with its best.
std::vector<Solution> time_direct_route(const DirectRoute& route, const Options& options);

}  // namespace surfheat::bench
