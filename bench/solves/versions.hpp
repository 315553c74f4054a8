#pragma once

#include <string>

namespace surfheat::bench {

/// Of CHOLMOD and OpenBLAS as they are loaded, with the kernels that OpenBLAS chose.
std::string cholmod_versions();

/// OpenBLAS takes slow kernels on a CPU that is newer than itself, and can be told better
/// only as it loads. Then this starts the program again, with main's `arguments`.
void restart_if_blas_is_slow(char** arguments);

}  // namespace surfheat::bench
