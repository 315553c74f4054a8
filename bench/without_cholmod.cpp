// Stands in for the folder `solves` in a build that lacks its libraries.

#ifndef SURFHEAT_HAS_CHOLMOD

#include "bench/rows.hpp"
#include "bench/solves/versions.hpp"

namespace surfheat::bench {

std::string cholmod_versions() {
  return "not in this build, which needs SuiteSparse and OpenBLAS for it";
}

void restart_if_blas_is_slow(char** /*arguments*/) {}

void run_solve_row(Workbench& bench) {
  bench.report.add({.skipped = "CHOLMOD is " + cholmod_versions()});
}

void run_steady_row(Workbench& bench) {
  run_solve_row(bench);
}

}  // namespace surfheat::bench

#endif
