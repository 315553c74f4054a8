#include "bench/solves/blas.hpp"

#include <cholmod.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <string_view>

#include "bench/solves/versions.hpp"

// Declared here, since the system's cblas.h may be another library's, and not every clang has
// omp.h.
extern "C" {
char* openblas_get_config();
int openblas_get_parallel();
void openblas_set_num_threads(int threads);
int omp_get_max_active_levels();
void omp_set_max_active_levels(int levels);
}

namespace surfheat::bench {
namespace {

/// The library that the dynamic linker binds the name to.
std::string_view provider_of(const char* symbol) {
  Dl_info place{};
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &place) != 0 ? place.dli_fname : "no library";
}

}  // namespace

std::string cholmod_versions() {
  std::array<int, 3> version{};
  cholmod_version(version.data());
  return fmt::format("{}.{}.{}, on {}", version[0], version[1], version[2], openblas_get_config());
}

void require_openblas() {
  for (const char* routine : {"dgemm_", "dsyrk_", "dtrsm_", "dpotrf_", "dgemv_", "dtrsv_"}) {
    if (provider_of(routine) != provider_of("openblas_get_config")) {
      throw std::runtime_error(
          fmt::format("{} comes from {}, and not from OpenBLAS", routine, provider_of(routine)));
    }
  }
  if (openblas_get_parallel() == 0) {
    throw std::runtime_error("this OpenBLAS was built without threads");
  }
}

CholmodThreads::CholmodThreads(int blas_threads, bool with_openmp)
    : openmp_levels_(omp_get_max_active_levels()) {
  openblas_set_num_threads(blas_threads);
  omp_set_max_active_levels(with_openmp ? openmp_levels_ : 0);
}

CholmodThreads::~CholmodThreads() {
  omp_set_max_active_levels(openmp_levels_);
}

}  // namespace surfheat::bench
