#pragma once

namespace surfheat::bench {

/// Throws std::runtime_error unless CHOLMOD's calls reach an OpenBLAS that has threads.
void require_openblas();

/// How CHOLMOD uses the cores, within a scope. Beside OpenBLAS's threads, it has loops of its own
/// on OpenMP's, and the two kinds can get in each other's way.
class CholmodThreads {
 public:
  CholmodThreads(int blas_threads, bool with_openmp);
  ~CholmodThreads();
  CholmodThreads(const CholmodThreads&) = delete;
  CholmodThreads& operator=(const CholmodThreads&) = delete;

 private:
  int openmp_levels_;
};

}  // namespace surfheat::bench
