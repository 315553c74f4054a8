#include "bench/solves/direct_route.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <set>

#include "bench/solves/blas.hpp"
#include "bench/stopwatch.hpp"
#include "core/parallel.hpp"

namespace surfheat::bench {
namespace {

/// These take long enough that a user wants to see them pass.
void note_trial(const std::string& name, double seconds, Figures& trials) {
  fmt::print(stderr, "CHOLMOD {}: {:.3g} s\n", name, seconds);
  trials.emplace_back(name, seconds);
}

double time_factorisation(Cholesky& cholesky, Figures& trials) {
  const int all = thread_count();
  const int some = (all + 3) / 4;
  // CHOLMOD's own loops take four threads more. Beside OpenBLAS on all cores, they only get in its
  // way.
  const std::set<std::pair<int, bool>> threadings{{all, false}, {some, false}, {some, true}};
  double least = HUGE_VAL;
  for (const auto& [blas_threads, with_openmp] : threadings) {
    cholesky.forget_factor();
    const CholmodThreads threads(blas_threads, with_openmp);
    const Stopwatch watch;
    cholesky.factorise();
    const double seconds = watch.seconds();
    note_trial(fmt::format("factor/{}{}", blas_threads, with_openmp ? "+omp" : ""), seconds,
               trials);
    least = std::min(least, seconds);
  }
  return least;
}

double time_solves(const DirectRoute& route, Cholesky& cholesky, Index size, Solution& solution) {
  int best_threads = 1;
  double least = HUGE_VAL;
  for (const int blas_threads : std::set{1, thread_count()}) {
    const CholmodThreads threads(blas_threads, true);
    std::vector<double> ones(size, 1);
    if (blas_threads == 1) {
      cholesky.solve(ones);  // The first solve also allocates.
    }
    const Stopwatch watch;
    cholesky.solve(ones);
    const double seconds = watch.seconds();
    note_trial(fmt::format("one solve/{}", blas_threads), seconds, solution.timing.figures);
    best_threads = seconds < least ? blas_threads : best_threads;
    least = std::min(least, seconds);
  }
  const CholmodThreads threads(best_threads, true);
  const Stopwatch watch;
  solution.field = route.solve(cholesky);
  return watch.seconds();
}

}  // namespace

SymmetricMatrix system_matrix(const CotangentOperator& cotangent, double of_mass,
                              double of_stiffness, const std::vector<bool>& is_fixed) {
  const Index size = count_of(cotangent.area);
  const auto is_free = [&](Index vertex) { return is_fixed.empty() || !is_fixed[vertex]; };
  const auto for_each_entry = [&](Index column, const auto& put) {
    double diagonal = of_mass * cotangent.area[column];
    for (const auto& [row, weight] : cotangent.neighbours[column]) {
      diagonal += of_stiffness * weight;
      if (row < column && is_free(row) && is_free(column)) {
        put(row, -of_stiffness * weight);
      }
    }
    put(column, is_free(column) ? diagonal : 1);
  };

  SymmetricMatrix matrix{.column_starts = std::vector<Index>(size + 1)};
  std::vector<Index>& starts = matrix.column_starts;
  parallel_for(size, [&](Index column) {
    for_each_entry(column, [&](Index /*row*/, double /*value*/) { ++starts[column + 1]; });
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  matrix.rows.resize(starts.back());
  matrix.values.resize(starts.back());
  parallel_for(size, [&](Index column) {
    Index entry = starts[column];
    for_each_entry(column, [&](Index row, double value) {
      matrix.rows[entry] = row;
      matrix.values[entry++] = value;
    });
  });
  return matrix;
}

std::vector<Solution> time_direct_route(const DirectRoute& route, const Options& options) {
  if (options.alone) {
    return {};
  }
  require_openblas();
  SymmetricMatrix matrix;
  double assembly = HUGE_VAL;
  for (int round = 0; round < solve_rounds; ++round) {
    matrix = {};
    const Stopwatch watch;
    matrix = route.assemble();
    assembly = std::min(assembly, watch.seconds());
  }

  std::vector<Solution> solutions;
  for (const std::string& ordering : options.orderings) {
    Solution& solution = solutions.emplace_back();
    Timing& timing = solution.timing;
    timing.implementation = "CHOLMOD, " + ordering;
    const Stopwatch watch;
    Cholesky cholesky(matrix, ordering);
    timing.phases = {{"assemble", assembly}, {"analyse", watch.seconds()}};
    timing.figures = {{"factor entries", cholesky.entries()}, {"flops", cholesky.flops()}};
    timing.phases.emplace_back("factor", time_factorisation(cholesky, timing.figures));
    timing.phases.emplace_back(
        "solve", time_solves(route, cholesky, count_of(matrix.column_starts) - 1, solution));
    for (const auto& phase : timing.phases) {
      timing.seconds += phase.second;
    }
    if (route.inspect) {
      route.inspect(cholesky, solution.field);
    }
  }
  return solutions;
}

}  // namespace surfheat::bench
