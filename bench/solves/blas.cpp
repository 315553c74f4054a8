#include "bench/solves/blas.hpp"

#include <cholmod.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "bench/solves/versions.hpp"

// Declared here, since the system's cblas.h may be another library's, and not every clang has
// omp.h.
extern "C" {
char* openblas_get_config();
char* openblas_get_corename();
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

/// The kernels that suit this CPU, if OpenBLAS does not know the model, and has taken older ones.
const char* better_blas_kernels() {
#ifdef __x86_64__
  const std::string_view taken = openblas_get_corename();
  if ((taken == "Prescott" || taken == "Haswell") && __builtin_cpu_supports("avx512vl")) {
    return "SkylakeX";
  }
  if (taken == "Prescott" && __builtin_cpu_supports("avx2")) {
    return "Haswell";
  }
#endif
  return nullptr;
}

}  // namespace

void restart_if_blas_is_slow(char** arguments) {
  constexpr const char* setting = "OPENBLAS_CORETYPE";
  if (const char* kernels = better_blas_kernels();
      kernels != nullptr && std::getenv(setting) == nullptr) {
    setenv(setting, kernels, 1);
    execv("/proc/self/exe", arguments);
  }
}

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
  if (const char* kernels = better_blas_kernels()) {
    throw std::runtime_error(
        fmt::format("OpenBLAS uses kernels for an older CPU; set OPENBLAS_CORETYPE={}", kernels));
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
